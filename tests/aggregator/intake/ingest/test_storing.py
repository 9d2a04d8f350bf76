from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.intake.polling.deletions import check_missing_posts
from aggregator.models import Change, Post
from aggregator.models.transitions import Event
from aggregator.store.posts import moderating
from tests.aggregator.rules.identity.test_identity import items
from tests.support.sites import Reply, ago, item, rss

OLD = item("Old", date="2020-03-02T08:00:00")


def at_the_top(post):
    return timezone.now() - post.listed_at < timedelta(minutes=5)


def test_a_first_import_goes_to_its_own_dates(blog):
    blog.publish(item("Recent", date=(recent := ago(hours=2))), OLD)
    assert [post.listed_at for post in blog.posts] == [recent, blog.post("Old").published_at]
    assert (blog.row.post_count, blog.row.last_post_at, blog.row.name) == (2, recent, "A blog")


def test_later_news_starts_at_the_top_and_an_old_post_does_not(blog):
    blog.publish(OLD).publish(item("Late", date=ago(days=2)), item("Stale", date=(stale := ago(days=4))), OLD)
    assert at_the_top(blog.post("Late"))
    assert blog.post("Stale").listed_at == stale


def test_only_three_posts_of_a_poll_take_the_top(blog):
    dated = [item(f"Dated {hours}", date=ago(hours=hours)) for hours in (5, 1, 3, 2, 4)]
    blog.publish(OLD).publish(*dated)
    assert blog.titles == [f"Dated {hours}" for hours in range(1, 6)] + ["Old"]
    assert [at_the_top(post) for post in blog.posts[:5]] == [True, True, True, False, False]
    assert blog.post("Dated 4").listed_at == blog.post("Dated 4").published_at


def test_a_flood_that_is_undated_or_dated_now_goes_half_an_hour_back(blog):
    blog.publish().publish(
        *(item(f"Undated {n}") for n in range(4)), item("Future", date=ago(days=-9)), item("Now", date=ago())
    )
    assert sum(map(at_the_top, blog.posts)) == 3
    assert all(
        timedelta(minutes=30) <= timezone.now() - post.listed_at < timedelta(minutes=35) for post in blog.posts[3:]
    )


def test_an_edit_keeps_the_id_and_the_place(blog, api):
    before = blog.publish(item("Teh rain", "https://blog.example/1", guid="1", text="<p>Wet</p>")).posts[0]
    after = blog.publish(item("The rain", "https://blog.example/1", guid="1", text="<p>Soaked</p>")).posts[0]
    assert (after.pk, after.listed_at) == (before.pk, before.listed_at)
    assert (after.title, after.content_html) == ("The rain", "<p>Soaked</p>")
    assert (api.titles("q=soaked"), api.titles("q=wet")) == (["The rain"], [])


def test_a_post_is_recognised_after_a_change_of_format_and_after_leaving_the_feed(blog):
    first = blog.publish(OLD).posts[0]
    blog.publish(item("New", date=ago(hours=1)))
    blog.answer(
        '{"version": "https://jsonfeed.org/version/1.1", "title": "A blog", "items": [{"id": "9", "title": "Old",'
        ' "url": "https://blog.example/old", "date_published": "2020-03-02T08:00:00Z"}]}'
    )
    assert (blog.titles, blog.post("Old").pk) == (["New", "Old"], first.pk)


def test_a_cut_off_document_alters_nothing_and_says_so(blog):
    blog.publish(item("Whole", guid="1", text="All of it."), OLD)
    whole = rss(item("New"), item("Whole", guid="1", text="All"), OLD)
    blog.answer(whole[: whole.rindex("<pubDate>")])
    assert (blog.titles, blog.post("Whole").excerpt) == (["New", "Old", "Whole"], "All of it.")
    assert "ends in the middle" in blog.row.health.last_error
    assert not Post.objects.filter(check_at__isnull=False)


def test_a_hidden_post_does_not_come_back_even_when_edited(blog):
    blog.publish(item("Rude", guid="1"), OLD)
    moderating.apply_to_posts(Post.objects.filter(title="Rude"), Event.HIDE)
    assert blog.publish(OLD).publish(item("Rude", guid="2", text="Ruder"), OLD).titles == ["Old"]
    assert blog.row.post_count == 1


def test_a_deleted_post_is_hidden_until_it_returns(blog, site):
    site.pages["/kept"] = "still here"
    gone, kept, oldest = (
        item(name, f"{site.url}/{name}", date=ago(days=n)) for n, name in enumerate(["gone", "kept", "oldest"], 1)
    )
    middle = item("middle", date=ago(days=2, hours=12))
    post = blog.publish(gone, kept, middle, oldest).post("gone")
    blog.publish(middle)
    check_missing_posts()
    assert blog.titles == ["kept", "middle", "oldest"]
    assert not site.asked("/oldest"), "it only fell off the end of the feed"
    assert blog.publish(item("New"), gone, middle).posts[1].pk == post.pk
    assert blog.row.post_count == 5
    assert list(
        Change.objects.filter(object_id=post.pk, type__startswith="post")
        .order_by("number")
        .values_list("type", flat=True)
    ) == [
        "post.created",
        "post.removed",
        "post.created",
    ]


def test_a_page_that_fails_is_not_taken_for_deleted(blog, site):
    site.pages["/sick"] = Reply(status=500)
    blog.publish(item("Sick", f"{site.url}/sick"), item("Older")).publish(item("Older"))
    assert (check_missing_posts(), check_missing_posts()) == (1, 0)
    assert "Sick" in blog.titles


def test_a_short_post_takes_its_blogs_usual_language(blog):
    blog.publish(item("2020"), item("அன்று காலை", text="இன்று காலை நாங்கள் ஊருக்குப் போனோம்."), head="<language>en</language>")
    assert [post.language for post in blog.posts] == ["ta", "ta"]
    assert blog.row.language == "ta"


def test_only_the_newest_thousand_entries_are_stored(blog):
    blog.publish(*(item(f"Post {n}", date=ago(days=2000 - n)) for n in range(1005)))
    assert (len(blog.titles), blog.titles[-1]) == (1000, "Post 5")


def test_an_article_in_two_feeds_shows_once_in_mixed_listings_and_under_each_blog(member, api):
    article = item("Shared", guid="tag:blog.example,2020:1", date="2020-03-02T08:00:00", text="The very same words.")
    own, planet = member().publish(article), member(groups=["planets"]).publish(article)
    assert api.titles() == api.titles(f"blog={own.id},{planet.id}") == api.titles("q=same") == ["Shared"]
    assert api.titles(f"blog={own.id}") == api.titles(f"blog={planet.id}") == api.titles("group=planets") == ["Shared"]
    moderating.apply_to_posts(Post.objects.filter(blog=own.id), Event.RETRACT)
    assert [post["blog"]["id"] for post in api.everything("posts/")] == [planet.id]


def test_two_blogs_that_comment_on_one_link_both_show(member, api):
    for number, opinion in enumerate(["I loved every page of it.", "Nonsense from start to end."]):
        member().publish(item("An essay", "https://essays.example/1", guid=str(number), text=opinion))
    assert api.titles() == ["An essay", "An essay"]


def test_the_poll_log_says_why_a_post_is_where_it_is(blog, api):
    blog.publish(OLD).poll().poll().publish(item("Stale", date=ago(days=9)), OLD).answer(Reply(status=500))
    log = api.get(f"blogs/{blog.id}/polls/")["results"]
    assert [(line["result"], line["times"]) for line in log] == [
        ("failed", 1),
        ("changed", 1),
        ("unchanged", 2),
        ("changed", 1),
    ]
    assert log[0]["detail"] == "The server answered 500 Internal Server Error."
    assert [(entry["action"], entry["title"]) for entry in log[1]["entries"]] == [("listed_back", "Stale")]
    assert "over 3 days old" in log[1]["entries"][0]["why"]


def test_the_poll_log_is_bounded(blog):
    for status in range(400, 425):
        blog.answer(Reply(status=500 + status % 2))
    assert blog.row.polls.count() == 20


@settings(max_examples=25)
@given(st.lists(items, max_size=5), st.lists(items, max_size=5))
def test_polling_the_same_items_twice_changes_nothing(blog, before, after):
    with transaction.atomic():
        blog.publish(*before).publish(*after)
        state = list(Post.objects.order_by("pk").values()), Change.objects.count()
        blog.poll()
        # A comment in each item defeats every digest, so each entry must be recognised anew.
        blog.publish(*(value.replace("<item>", "<item><!-- rebuilt -->") for value in reversed(after)))
        assert (list(Post.objects.order_by("pk").values()), Change.objects.count()) == state
        transaction.set_rollback(True)
