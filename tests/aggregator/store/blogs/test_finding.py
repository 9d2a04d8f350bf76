"""Every way of adding a blog finds the same feed behind a page, or gives the same reason."""

import pytest

from aggregator.core.errors import Invalid
from aggregator.intake.joining.adding import add_by_address, add_listed
from aggregator.intake.joining.submissions import state_of, submit
from aggregator.intake.polling import loop
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog
from aggregator.rules.blogrolls.results import ListedBlog
from aggregator.store.blogs.editing import edit
from aggregator.store.blogs.lookup import blog_with_feed
from tests.support.sites import Reply, item, rss

pytestmark = pytest.mark.django_db
FEED = rss(item("One"))


def page(*feeds, rest=""):
    links = "".join(f'<link rel="alternate" type="application/rss+xml" href="{path}">' for path in feeds)
    return f"<!doctype html><html><head>{links}</head>{rest}</html>"


@pytest.fixture(params=["add", "list", "submission", "edit"])
def found(request, member, site):
    """Returns a function that adds a page's address, and returns the path of the feed found or why there is none."""

    def find(path):
        url = site.url + path
        match request.param:
            case "add":
                try:
                    add_by_address(url)
                except Invalid as error:
                    return error.reason
            case "list":
                add_listed([ListedBlog(url)])
            case "submission":
                submit(url)
            case "edit":
                edit(member(path="/before").publish(item("One")).id, feed_url=url)
        poll_due()
        blog = Blog.objects.get()
        assert blog.health.last_error or blog.posts.count() == 1
        return blog.health.last_error or blog.feed_url.removeprefix(site.url)

    return find


@pytest.mark.parametrize(
    ("pages", "start", "wanted"),
    [
        ({"/": page(), "/feed/": FEED}, "/", "/feed/"),
        ({"/": page(rest='<a href="/news">RSS</a>'), "/news": FEED}, "/", "/news"),
        (
            {"/": Reply(page(), 200, {"Link": '</f>; REL="Alternate"; type="application/atom+xml"'}), "/f": FEED},
            "/",
            "/f",
        ),
        ({"/": '<meta http-equiv="Refresh" content="0; URL=\'b/\'">', "/b/": page("f"), "/b/f": FEED}, "/", "/b/f"),
        ({"/": page("/gone"), "/feed.xml": FEED}, "/", "/feed.xml"),
        ({"/tag/t/": page("/feed/", "/tag/t/f"), "/feed/": FEED, "/tag/t/f": FEED}, "/tag/t/", "/tag/t/f"),
        ({"/tag/t/": page("/rss/"), "/rss/": FEED, "/tag/t/rss/": FEED}, "/tag/t/", "/tag/t/rss/"),
    ],
    ids=["usual place", "anchor", "header", "refresh", "dead link", "tag", "tag that names only the site's"],
)
def test_the_feed_behind_a_page_is_found(found, site, pages, start, wanted):
    site.pages |= pages
    assert found(start) == wanted


@pytest.mark.parametrize(
    ("pages", "start", "reason"),
    [
        ({"/": page("/f"), "/f": Reply(status=403)}, "/", "/f, which fails. The server answered 403"),
        ({"/": page(), "/feed/": Reply(status=403)}, "/", "403"),
        (
            {"/": '<meta http-equiv=refresh content="0;url=/b">', "/b": '<meta http-equiv=refresh content="0;url=/">'},
            "/",
            "fails",
        ),
        (
            {
                "/tag/t/": page("/feed/"),
                "/feed/": FEED,
                "/tag/t/feed/": Reply(status=301, headers={"Location": "/feed/"}),
            },
            "/tag/t/",
            "no feed of its own",
        ),
    ],
    ids=["refused", "refused at the usual place", "endless refresh", "tag with no feed"],
)
def test_the_true_reason_is_given_where_no_feed_is_found(found, site, pages, start, reason):
    site.pages |= pages
    assert reason in found(start)
    assert len(site.requests) < 15


def test_whoever_submits_a_home_page_is_told_nothing_until_its_feed_has_been_read(site, monkeypatch):
    site.pages |= {"/": page("/f"), "/f": FEED}
    submission = submit(site.url + "/")
    told_between_the_polls = []
    end_polls = loop.end_polls

    def asking_afterwards(polls, scale):
        end_polls(polls, scale)
        if polls:
            told_between_the_polls.append(state_of(submission).found)

    monkeypatch.setattr(loop, "end_polls", asking_afterwards)
    poll_due()
    assert told_between_the_polls == [None]
    assert [post.title for post in state_of(submission).found.posts] == ["One"]


def test_a_page_in_place_of_a_working_feed_is_not_searched(blog, site):
    site.pages["/ads"] = rss(item("Parked"))
    assert blog.publish(item("One")).answer(page("/ads")).row.feed_url == blog.url


def test_an_edit_that_leads_to_another_members_feed_loses_neither_blog(member, site):
    one = member().publish(item("One"))
    other = member().publish(item("Two"))
    site.pages["/"] = page(other.path)
    edit(one.id, feed_url=site.url + "/")
    assert "another blog's" in one.poll().row.health.last_error
    assert one.titles == ["One"]
    assert other.titles == ["Two"]


def test_both_spellings_of_an_international_name_are_one_blog():
    spellings = ["https://Bücher.example/feed", "https://www.xn--bcher-kva.example/feed"]
    assert add_listed(map(ListedBlog, spellings)) == 1
    assert blog_with_feed(spellings[1]).queue.platform == "xn--bcher-kva.example"
