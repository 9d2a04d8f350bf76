from concurrent.futures import Future
from urllib.parse import parse_qs, urlsplit

import pytest

from aggregator.intake.archives import backfilling
from aggregator.models import Platform, Post
from tests.support.commands import command
from tests.support.sites import Reply, ago, item, rss

WORDPRESS = "<generator>https://wordpress.org/?v=6.4</generator>"


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    asked = []

    def pause(seconds):
        asked.append(seconds)
        over = Future()
        over.set_result(None)
        return over

    monkeypatch.setattr(backfilling, "pause", pause)
    return asked


def page(number, head=WORDPRESS):
    return rss(
        *(
            item(f"Post {n}", date=ago(days=10 * n).replace(hour=1, minute=1, second=1))
            for n in (2 * number - 1, 2 * number)
        ),
        head=head,
    )


def paged(answer):
    return lambda seen: answer(int(parse_qs(urlsplit(seen.path).query).get("paged", [1])[0]))


def test_wordpress_is_walked_to_its_end_a_second_apart_and_twice_adds_nothing(blog, site, pauses):
    site.pages[blog.path] = paged(lambda number: page(number) if number <= 3 else Reply(status=404))
    assert "2 older pages: 4 added" in command("backfill")
    assert [(post.title, post.archived) for post in blog.posts] == [(f"Post {n}", n > 2) for n in range(1, 7)]
    assert pauses == [1] * 4
    assert len(site.requests) == 5, "the first was a poll's"
    assert "0 added, 4 already here" in command("backfill", blog.url)


def test_wordpress_with_no_generator_is_known_by_its_guids(blog):
    def answer(number):
        guid = f"https://blog.example/?p={number}" if number == 1 else f"imported-{number}"
        return rss(item(f"Post {number}", guid=guid)) if number <= 3 else Reply(status=404)

    blog.answer(paged(answer))
    assert "2 older pages: 2 added" in command("backfill")


def test_wordpress_with_no_generator_and_other_guids_is_known_by_its_namespaces(blog):
    namespaces = (
        'xmlns:wfw="http://wellformedweb.org/CommentAPI/" xmlns:sy="http://purl.org/rss/1.0/modules/syndication/" '
        'xmlns:slash="http://purl.org/rss/1.0/modules/slash/"'
    )
    blog.answer(paged(lambda number: page(min(number, 2), head="").replace("<rss", f"<rss {namespaces}")))
    assert "1 older page: 2 added" in command("backfill")


def test_a_feed_with_no_sign_of_wordpress_is_not_asked_for_pages(blog, site):
    blog.answer(page(1, head=""))
    command("backfill")
    assert {seen.path for seen in site.requests} == {blog.path}


@pytest.mark.parametrize("generator", ['<generator uri="http://wordpress.org/">WordPress</generator>', ""])
def test_a_categorys_atom_feed_is_paged_at_its_own_address_whatever_its_base(member, site, generator):
    def atom(title):
        entry = f'<entry><id>urn:{title}</id><title>{title}</title><link href="/{title}"/></entry>'
        root = f'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="{site.url}/wp-atom.php">'
        return f"{root}<title>A blog</title>{generator}{entry}</feed>"

    site.pages["/wp-atom.php"] = atom("Cricket")
    blog = member(path="/category/tea/feed/atom/").answer(paged(lambda number: atom(f"Tea-{min(number, 2)}")))
    command("backfill")
    assert sorted(blog.titles) == ["Tea-1", "Tea-2"]


def test_pages_keep_the_feeds_whole_query_as_it_is_spelt(member, site):
    site.pages["/"] = paged(lambda number: page(min(number, 2)))
    path = "/?feed=rss2&cat=3,-4&token=abc"
    member(path=path).poll()
    command("backfill")
    assert [seen.path for seen in site.requests[-2:]] == [f"{path}&paged=2", f"{path}&paged=3"]


@pytest.mark.parametrize("target", ["/feed/", "/feed/?paged=2"])
def test_a_page_that_redirects_to_the_whole_sites_feed_is_not_stored(blog, site, target):
    site.pages["/feed/"] = page(7)
    blog.answer(paged(lambda number: page(1) if number == 1 else Reply(status=301, headers={"Location": target})))
    assert "redirects to another address" in command("backfill", blog.url, fails=True)
    assert blog.titles == ["Post 1", "Post 2"]


def test_news_on_the_first_page_is_left_to_a_poll(blog, site):
    blog.publish(item("Known"))
    site.pages[blog.path] = rss(item("News"), item("Known"), head='<atom:link rel="next" href="/older"/>')
    site.pages["/older"] = page(1, f'<atom:link rel="next" href="{blog.path}"/>')
    assert "1 older page: 2 added" in command("backfill"), "and the link back to the first page ends the walk"
    assert not blog.poll().post("News").archived


def test_a_server_that_ignores_the_page_is_asked_once_more(blog, site):
    blog.answer(page(1))
    assert "0 older pages" in command("backfill")
    assert len(site.requests) == 3


def test_a_short_wait_is_kept_and_a_long_one_rests_the_platform(member, site, pauses):
    busy = [Reply(status=503, headers={"Retry-After": 30}), page(2), Reply(status=429, headers={"Retry-After": 900})]
    first = member().answer(page(1))
    second = member().answer(page(9))
    site.pages[first.path] = paged(lambda number: busy.pop(0) if number > 1 else page(1))
    printed = command("backfill", first.url, second.url, fails=True)
    assert "2 added, 0 already here, 0 left out. Stopped early: The server answered 429" in printed
    assert pauses[:4] == [1, 1, 31, 1]
    assert Platform.objects.get().rests_until > ago(seconds=-800)
    assert len(site.asked(second.path)) == 1
    assert "asked us to wait" in printed


def test_a_paused_blog_and_a_feed_in_other_hands_are_not_walked(member, site):
    paused = member().answer(page(1)).set(status="paused")
    taken = member().answer(page(5))
    site.pages[taken.path] = paged(lambda number: rss(item(f"Pills {number}"), name="Pills", head=WORDPRESS))
    assert "none of the posts that we know" in command("backfill")
    assert "is paused" in command("backfill", paused.url, fails=True)
    assert Post.objects.count() == 4


def test_a_feed_without_end_has_one(blog, site, monkeypatch):
    monkeypatch.setattr(backfilling, "MAX_PAGES", 3)
    blog.answer(paged(page))
    assert "3 older pages: 6 added" in command("backfill", blog.url, fails=True)
