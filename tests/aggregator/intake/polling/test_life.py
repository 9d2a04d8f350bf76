from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.http import http_date

from aggregator.intake.polling.next_poll import hints_of
from aggregator.models import Change, FeedMemory, PollHealth
from aggregator.store.blogs.editing import edit
from tests.support.sites import Raw, Reply, ago, item, rss

OLD = item("Old", date="2020-03-02T08:00:00")
HOUR = timedelta(hours=1)
SILENCE = Raw(b"")


def wait(blog):
    return blog.row.queue.due_at - blog.row.health.last_polled_at


def busy():
    return [item(f"Post {n}", date=ago(minutes=37 * n + 1)) for n in range(20)]


def redirect(blog, status, path, reply):
    blog.site.pages[path] = reply
    return blog.answer(Reply(status=status, headers={"Location": path}))


def test_validators_go_back_and_a_304_keeps_the_posts(blog, site):
    validators = {"ETag": 'W/"a"', "Last-Modified": "Mon, 02 Mar 2020 08:00:00 GMT"}
    blog.answer(Reply(rss(OLD), headers=validators)).answer(Reply(status=304))
    sent = site.requests[-1].headers
    assert (sent["if-none-match"], sent["if-modified-since"]) == tuple(validators.values())
    assert (blog.titles, blog.row.health.last_error) == (["Old"], "")


def test_the_validators_of_a_broken_answer_are_not_kept(blog):
    blog.publish(OLD).answer(Reply("<html>One moment</html>", headers={"ETag": '"wall"'}))
    assert (blog.row.memory.etag, blog.row.health.last_error) == ("", "This address gives a web page, not a feed.")


def test_errors_back_off_to_a_day_and_recover(blog):
    blog.publish(*busy())
    waits = [wait(blog.answer(Reply(status=500))) for _ in range(12)]
    assert waits[0] < HOUR
    assert waits[-1] > 16 * HOUR
    assert max(waits) <= 24 * HOUR
    assert wait(blog.publish(*busy())) < HOUR
    assert (blog.row.status, blog.row.health.failures, blog.row.health.last_error) == ("active", 0, "")


def test_weeks_of_failure_make_a_blog_gone_and_one_success_revives_it(blog):
    blog.publish(OLD)
    PollHealth.objects.update(failures=30, failing_since=ago(days=22))
    assert (blog.answer(Reply(status=404)).row.status, wait(blog).days, blog.titles) == ("gone", 30, ["Old"])
    assert blog.publish(OLD).row.status == "active"


def test_410_ends_polling_until_the_address_is_edited(blog, site):
    blog.publish(OLD).answer(Reply(status=410))
    assert (blog.row.status, blog.row.queue.due_at, blog.titles) == ("gone", None, ["Old"])
    revived = edit(blog.id, feed_url=site.url + "/new")
    assert revived.status == "active"
    assert revived.queue.due_at <= timezone.now()


def test_when_most_hosts_fail_together_no_blog_pays(member, other_site):
    blogs = [member(on=other_site()).publish(*busy()) for _ in range(6)]
    for _ in range(3):
        for blog in blogs:
            blog.answer(SILENCE)
    assert [blog.row.health.failures for blog in blogs] == [0] * 6
    assert all(wait(blog) < 2 * HOUR and "probably Blogwire's" in blog.row.health.last_error for blog in blogs)
    assert blogs[0].row.health.problem_code == "our_fault"


def test_a_few_hosts_that_fail_among_many_pay_for_it(member, other_site):
    blogs = [member(on=other_site()).publish(OLD) for _ in range(9)]
    assert [blog.answer(SILENCE).row.health.failures for blog in blogs[:4]] == [1] * 4


def test_hosts_that_answer_with_errors_pay_for_it_however_many_they_are(member, other_site):
    blogs = [member(on=other_site()).publish(OLD) for _ in range(6)]
    assert [blog.answer(Reply(status=404)).row.health.failures for blog in blogs] == [1] * 6


@pytest.mark.parametrize(
    ("headers", "head", "hours"),
    [
        ({"Cache-Control": "public, max-age=21600"}, "", 6),
        ({"Cache-Control": "max-age=31536000"}, "", 24),
        ({"Expires": http_date(ago(hours=-5).timestamp())}, "", 5),
        ({}, "<ttl>240</ttl>", 4),
    ],
)
def test_a_publisher_can_ask_for_fewer_polls_until_it_is_seen_to_post_sooner(member, headers, head, hours):
    lone = item("Lone", date=ago(minutes=20))
    blog = member().answer(Reply(rss(lone, head=head), headers=headers))
    assert (hours - 0.3) * HOUR <= wait(blog) <= min(hours * 1.5, 24) * HOUR
    assert hints_of(blog.row, ago(), 6 * 3600).min_interval >= 6 * 3600
    blog.answer(Reply(rss(item("Undated"), lone, head=head), headers=headers))
    assert hints_of(blog.row, ago(), 6 * 3600).min_interval < 3600
    assert wait(member().answer(Reply(rss(*busy(), head=head), headers=headers))) <= HOUR


def test_no_cache_on_one_line_outweighs_max_age_on_another(blog):
    head = b"HTTP/1.1 200 OK\r\nCache-Control: no-cache\r\nCache-Control: max-age=2592000\r\n\r\n"
    assert wait(blog.answer(Raw(head + rss(item("Lone", date=ago(minutes=20))).encode()))) < 20 * HOUR


@pytest.mark.parametrize(
    ("headers", "polls"), [({"Last-Modified": "Tue, 01 Jan 2041 00:00:00 GMT"}, 1), ({"ETag": '"for ever"'}, 21)]
)
def test_a_server_that_says_304_to_everything_cannot_hide_a_post(blog, headers, polls):
    def stuck(*items):
        conditional = {"if-none-match", "if-modified-since"}
        return lambda seen: Reply(status=304) if conditional & seen.headers.keys() else Reply(rss(*items), 200, headers)

    blog.answer(stuck(OLD))
    found = [len(blog.answer(stuck(item("New"), OLD)).titles) for _ in range(polls)]
    assert found == [1] * (polls - 1) + [2]


def test_a_server_that_insists_on_html_in_accept_is_read(blog):
    assert blog.answer(lambda seen: rss(OLD) if "text/html" in seen.headers["accept"] else Reply(status=406)).titles


def test_a_name_that_changes_at_each_poll_is_followed_once_a_day(blog):
    blog.publish(OLD)
    for number in range(5):
        blog.publish(OLD, name=f"Visitors: {number}", site=f"https://blog.example/?{number}")
    assert (blog.row.name, Change.objects.filter(type="post.updated").count()) == ("Visitors: 0", 1)
    FeedMemory.objects.update(renamed_at=ago(hours=25))
    assert blog.poll().row.name == "Visitors: 4"


def test_only_retry_after_goes_beyond_a_day(blog):
    assert wait(blog.answer(Reply(status=503, headers={"Retry-After": "172800"}))) == 48 * HOUR


def test_one_new_post_lifts_a_dormant_blog(blog):
    tier, dormant_wait = blog.publish(OLD).row.queue.tier, wait(blog)
    blog.publish(item("Back", date=ago(minutes=5)), OLD)
    assert tier == "dormant" != blog.row.queue.tier
    assert wait(blog) < dormant_wait / 4


@pytest.mark.parametrize(("status", "path"), [(301, "/moved"), (308, "/moved"), (302, "/feed-1"), (307, "/feed-1")])
def test_only_a_permanent_redirect_is_adopted(blog, site, status, path):
    redirect(blog.publish(OLD), status, "/moved", rss(item("New"), OLD))
    assert (blog.row.feed_url, blog.titles) == (site.url + path, ["New", "Old"])


def test_a_move_that_answers_304_is_adopted_once_the_document_proves_it(blog, site):
    blog.answer(Reply(rss(OLD), headers={"ETag": '"a"'}))
    redirect(blog, 301, "/moved", lambda seen: Reply(status=304) if "if-none-match" in seen.headers else rss(OLD))
    assert blog.row.feed_url == site.url + "/moved"


@pytest.mark.parametrize("path", ["/category/tea/feed/", "/feeds/posts/default/-/tea", "/tags/tea.xml"])
def test_a_redirect_from_a_category_to_the_whole_site_waits_for_an_admin(member, site, path):
    blog = redirect(member(path=path).publish(OLD), 301, "/feed/", rss(item("Not about tea"), OLD))
    assert (blog.row.feed_url, blog.row.health.moved_to, blog.titles) == (blog.url, site.url + "/feed/", ["Old"])
    assert "An admin has to decide" in blog.row.health.last_error
    edit(blog.id, feed_url=blog.row.health.moved_to)
    assert (blog.poll().titles, blog.row.health.moved_to) == (["Not about tea", "Old"], "")


def test_a_category_that_only_moves_is_followed(member, site):
    blog = redirect(member(path="/category/tea/feed/").publish(OLD), 301, "/tags/tea.xml", rss(item("New"), OLD))
    assert blog.row.feed_url == site.url + "/tags/tea.xml"


def test_a_redirect_to_a_strangers_feed_is_not_adopted(blog):
    redirect(blog.publish(OLD), 301, "/other", rss(item("Theirs"), name="Someone else"))
    assert (blog.row.feed_url, blog.titles, blog.row.name) == (blog.url, ["Old"], "A blog")


def test_a_blog_that_looks_taken_over_is_held_until_an_admin_decides(blog, api):
    casino = {"name": "Casino", "site": "https://spins.example/"}
    spins, slots = item("Spins", "https://spins.example/1"), item("Slots", "https://spins.example/2")
    blog.publish(OLD).publish(spins, **casino).publish(slots, spins, **casino)
    assert (blog.row.status, blog.row.name, blog.row.url) == ("held", "A blog", "https://blog.example/")
    assert api.titles() == ["Old"]
    assert "Spins" not in str(api.get(f"blogs/{blog.id}/polls/"))
    edit(blog.id, status="active")
    assert (blog.poll().titles, blog.row.status, blog.row.name) == (["Slots", "Spins", "Old"], "active", "Casino")


@pytest.mark.parametrize(
    ("entry", "name"),
    [
        (item("Fresh start", "https://new.example/1"), "A blog"),
        (item("Old", "https://new.example/old", date="2020-03-02T08:00:00"), "A new name"),
    ],
)
def test_a_new_name_alone_or_new_posts_alone_hold_nobody(blog, entry, name):
    assert blog.publish(OLD).publish(entry, name=name).row.status == "active"


def test_a_fault_of_ours_fails_one_poll_and_is_not_held_against_the_blog(member, monkeypatch, caplog):
    good, bad = member().publish(OLD), member()
    monkeypatch.setattr("aggregator.intake.polling.accepting.store_entries", lambda *args, **options: 1 / 0)
    assert "could not process" in bad.publish(OLD).row.health.last_error
    assert bad.row.health.problem_code == "our_fault"
    assert bad.row.health.failures == 0
    assert "ZeroDivisionError" in caplog.text
    assert good.poll().row.health.last_error == ""


def test_an_empty_feed_is_no_way_round_a_hold_and_proves_no_move(blog):
    redirect(blog.publish(OLD), 301, "/comments", rss(name="Comments"))
    assert blog.publish(name="Casino").row.feed_url == blog.url
    assert blog.publish(item("Spins", "https://spins.example/1"), name="Casino").row.status == "held"


def test_a_move_with_a_new_name_and_a_longer_archive_is_adopted(blog, site):
    redirect(blog.publish(OLD), 301, "/new", rss(OLD, item("Older", date="2019-01-01T08:00:00"), name="New name"))
    assert (blog.row.feed_url, blog.titles) == (site.url + "/new", ["Old", "Older"])


def test_a_redirect_to_another_members_feed_waits_for_an_admin(member):
    one, other = member().publish(OLD), member().publish(OLD)
    one.answer(Reply(status=301, headers={"Location": other.url}))
    assert (one.row.feed_url, one.row.health.moved_to) == (
        one.url,
        other.url,
    )
    assert "another blog's" in one.row.health.last_error
