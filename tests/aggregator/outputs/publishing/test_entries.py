"""Checks what our feeds and static pages say of one post: its picture, its dates and its blog."""

import json
from datetime import datetime
from html import escape

import feedparser
import pytest
from selectolax.lexbor import LexborHTMLParser

from aggregator.models import Change, Post
from aggregator.outputs.publishing.page_html import html_for_a_page
from aggregator.outputs.publishing.pictures import picture_above_text
from aggregator.store.blogs import editing
from aggregator.store.posts import categories
from tests.support.commands import command
from tests.support.picture_pairs import NOT_SHOWN, SHOWN_ALREADY, TEA, img
from tests.support.sites import ago, item


def enclosed(url):
    return f'<enclosure url="{escape(url)}" type="image/jpeg" length="0"/>'


def entries(api, form):
    return feedparser.parse(api.call("GET", f"posts.{form}").content, sanitize_html=False).entries


def json_items(api):
    return json.loads(api.call("GET", "posts.json").content)["items"]


def texts(api):
    """Returns the newest post's text in Atom, RSS and JSON Feed."""
    html = [
        entries(api, "atom")[0].content[0].value,
        entries(api, "rss")[0].summary,
        json_items(api)[0]["content_html"],
    ]
    return list(map(LexborHTMLParser, html))


def static_post(folder):
    command("publish", folder)
    return LexborHTMLParser((folder / "index.html").read_text()).css_first("article")


@pytest.mark.parametrize(("url", "html"), SHOWN_ALREADY)
def test_a_picture_that_the_text_has_at_any_size_is_not_added(url, html):
    assert picture_above_text(Post(image_url=url, content_html=html)) == ""


@pytest.mark.parametrize(("url", "html"), NOT_SHOWN)
def test_a_picture_that_the_text_lacks_is_added(url, html):
    assert picture_above_text(Post(image_url=url, content_html=html)) == url


def test_a_dead_picture_is_not_added():
    assert picture_above_text(Post(image_url=TEA, image_is_dead=True)) == ""


@pytest.mark.parametrize("text", ["<p>Green.</p>", img(TEA)])
def test_every_output_shows_a_posts_picture_once(blog, api, tmp_path, text):
    blog.publish(item("Tea", text=text, more=enclosed(TEA)))
    for shown in (*texts(api), static_post(tmp_path)):
        assert [image.attributes["src"] for image in shown.css("img")] == [TEA]


def test_markup_inside_an_attribute_is_not_taken_for_a_picture():
    html = '<a title="<img src=x onerror=alert(1)>">Tea</a>'
    assert html_for_a_page(html) == html


def test_a_link_in_a_static_page_tells_the_blog_where_its_visitor_came_from(blog, tmp_path):
    words = 'Write rel="nofollow noopener noreferrer" there.'
    blog.publish(item("Tea", text=f'<p><a href="https://blog.example/more">{words}</a></p>'))
    link = static_post(tmp_path).css_first('a[href="https://blog.example/more"]')
    assert (link.attributes["rel"], link.text()) == ("nofollow noopener", words)


def test_a_new_category_is_logged_but_is_no_edit(blog, api):
    post = blog.publish(item("Rain", date="2020-03-02T08:00:00")).post("Rain")
    categories.correct(post.pk, ["travel"])
    assert Change.objects.filter(type="post.updated", object_id=post.pk).exists()
    assert entries(api, "atom")[0].updated == "2020-03-02T08:00:00+00:00"


def test_an_authors_edit_moves_only_the_updated_date(blog, api):
    for text in ("Wet.", "Very wet."):
        blog.publish(item("Rain", date="2020-03-02T08:00:00", text=text))
    (entry,) = entries(api, "atom")
    assert entry.published == "2020-03-02T08:00:00+00:00"
    assert datetime.fromisoformat(entry.updated) > ago(minutes=5)


def test_a_post_dated_next_month_has_the_date_at_which_it_was_listed(blog, api, tmp_path):
    listed_at = blog.publish(item("Soon", date=ago(days=-30))).post("Soon").listed_at
    atom = feedparser.parse(api.call("GET", "posts.atom").content)
    (json_item,) = json_items(api)
    dates = [atom.feed.updated, atom.entries[0].published, atom.entries[0].updated]
    dates += [json_item["date_published"], json_item["date_modified"]]
    dates.append(static_post(tmp_path).css_first("time").attributes["datetime"])
    assert set(map(datetime.fromisoformat, dates)) == {listed_at}
    assert entries(api, "rss")[0].published_parsed[:6] == listed_at.timetuple()[:6]


def test_an_edit_cannot_date_an_old_post_in_the_future(blog, api):
    for date in ("2020-03-02T08:00:00", ago(days=-30)):
        blog.publish(item("Rain", guid="urn:rain", date=date))
    assert entries(api, "atom")[0].published == "2020-03-02T08:00:00+00:00"


@pytest.mark.parametrize(("author", "shown"), [("admin", "admin (Hills)"), ("hills", "Hills"), (None, "Hills")])
def test_an_entrys_author_names_its_blog_once(member, api, author, shown):
    member(name="Hills").publish(item("Rain", author=author))
    assert entries(api, "atom")[0].author == shown
    assert entries(api, "rss")[0].author == shown
    assert json_items(api)[0]["authors"] == [{"name": shown}]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("<p>It began […]</p>", ["Read the rest on the blog"]),
        ('<p>It began. <a href="https://blog.example/tea#more-1">Continue reading</a> →</p>', ["Continue reading"]),
        ('<p><a href="https://blog.example/tea">Tea</a> began […]</p>', ["Tea", "Read the rest on the blog"]),
        ("<p>It ended.</p>", []),
    ],
)
def test_a_summary_ends_with_one_link_to_the_rest(blog, api, text, links):
    blog.publish(item("Tea", text=text))
    for shown in texts(api):
        assert [link.text() for link in shown.css('a[href^="https://blog.example/tea"]')] == links


def test_an_excerpt_that_stands_for_a_withheld_text_links_to_the_rest(blog, api):
    editing.edit(blog.id, excerpt_only=True)
    blog.publish(item("Tea", text="<p>A whole sentence.</p>" * 200))
    assert texts(api)[0].css_first("a").text() == "Read the rest on the blog"


@pytest.mark.parametrize("count", [0, 3, None])
def test_feeds_carry_the_count_and_address_of_comments(blog, api, count):
    url = "https://blog.example/tea?a=1&b=2#comments"
    blog.publish(item("Tea")).row.posts.update(comments=count, comments_url=url)
    (atom,) = entries(api, "atom")
    (rss,) = entries(api, "rss")
    written = None if count is None else str(count)
    assert atom.get("thr_total") == written
    assert rss.get("slash_comments") == written
    assert {"rel": "replies", "type": "text/html", "href": url} in atom.links
    assert rss.comments == url


def test_a_static_page_marks_a_summary_and_gives_reading_time_and_comments(blog, tmp_path):
    blog.publish(item("Tea", text="It ended."))
    assert static_post(tmp_path).css_first("footer").text().split() == ["Read", "it", "on", "A", "blog"]
    Post.objects.update(is_summary=True, reading_minutes=4, comments=1, comments_url="https://blog.example/c")
    post = static_post(tmp_path)
    assert "This is only a summary. Read the rest on A blog" in post.text()
    assert post.css_first(".byline span").text() == "4 min read"
    assert post.css_first('a[href="https://blog.example/c"]').text() == "1 comment"


@pytest.mark.parametrize("file", ["atom.xml", "rss20.xml"])
def test_loading_our_own_feed_gives_back_the_post_that_its_blog_gave(member, tmp_path, file):
    blog = member(name="Ann's <tea> & (cake)")
    blog.publish(item("Tea", text="<p>Green […]</p>", author="admin", more=enclosed(f"{TEA}?a=1&copy=2")))
    stored = Post.objects.values("title", "author", "content_html", "image_url", "attachments")
    before = stored.get()
    command("publish", tmp_path)
    Post.objects.all().delete()
    command("load", tmp_path / file)
    assert stored.get() == before
