import json

import feedparser
import pytest

from aggregator.models import Category
from aggregator.rules.blogrolls.parsing import read_list
from aggregator.store.blogs import editing
from tests.support.sites import ago, item


def parsed(api, path="posts.atom"):
    return feedparser.parse(api.call("GET", path).content, sanitize_html=False, resolve_relative_uris=False)


def ids(api, query=""):
    """Returns the entries' ids by title, having checked that every format gives the same."""
    atom = {entry.title: entry.id for entry in parsed(api, f"posts.atom?{query}").entries}
    rss = {entry.title: entry.id for entry in parsed(api, f"posts.rss?{query}").entries}
    items = json.loads(api.call("GET", f"posts.json?{query}").content)["items"]
    assert rss == atom
    assert {entry["title"]: entry["id"] for entry in items} == atom
    return atom


def test_an_entry_keeps_its_first_guid_or_link_through_edits_and_a_move_of_ours(blog, api, settings):
    date = ago(hours=3)
    blog.publish(item("Rain", guid="tag:a.example,2020:1", date=date), item("Sun"), item("Bare", None))
    first = ids(api)
    assert first["Rain"] == "tag:a.example,2020:1"
    assert first["Sun"] == "https://blog.example/sun"
    assert first["Bare"][:9] == "urn:uuid:"
    blog.publish(
        item("Rain", guid="https://new.example/?p=1", date=date), item("Sun", guid="urn:2"), item("Bare", None)
    )
    settings.PUBLIC_URL = "https://elsewhere.example"
    assert blog.post("Rain").guid == "https://new.example/?p=1"
    assert ids(api) == first
    assert {post["title"]: post["entry_id"] for post in api.everything("posts/")} == first


def test_an_id_that_is_or_was_another_posts_is_replaced(member, api):
    ann = member()
    date = ago(hours=3)
    ann.publish(item("First", guid="1", date=date), item("Long", guid="x" * 600))
    member().publish(item("Second", guid="1"), *(item(title, "https://b.example/") for title in ("Third", "Fourth")))
    ann.publish(item("First", guid="urn:changed", date=date))
    member().publish(item("Fifth", guid="1"), item("Sixth", guid="https://b.example/"))
    found = ids(api)
    assert found["First"] == "1"
    assert len(set(found.values())) == 7
    assert max(map(len, found.values())) < 50
    assert len({post["entry_id"] for post in api.everything("posts/")}) == 7


def test_an_article_keeps_its_id_when_its_own_blog_takes_it_over_from_a_copy(member, api, other_site):
    home = other_site()
    article = item("Rain", f"{home.url}/rain", guid="urn:rain")
    copy = member().publish(article).posts[0]
    original = member(home, site=home.url).publish(article).posts[0]
    assert api.everything("posts/")[0]["id"] == original.pk
    assert ids(api) == {"Rain": "urn:rain"}
    assert len({entry.id for entry in parsed(api, f"posts.atom?ids={copy.pk},{original.pk}").entries}) == 2


def test_an_entry_names_its_blog_has_its_text_as_content_and_is_dated_as_its_blog_dated_it(member, api):
    blog = member(path="/feed?key=news", name="Ann & <co>")
    blog.site.pages["/feed"] = lambda seen: blog.site.pages[blog.path]
    blog.publish(item("Rain", text="<p>Wet <b>days</b></p>", date="2020-03-02T08:00:00"))
    public_url = blog.url
    (atom,) = parsed(api).entries
    (rss,) = parsed(api, "posts.rss").entries
    assert atom.content[0].value == "<p>Wet <b>days</b></p>"
    assert atom.summary == "Wet days"
    assert atom.updated[:10] == "2020-03-02"
    assert atom.source.title == "Ann & <co>"
    assert {link.rel: link.href for link in atom.source.links} == {
        "self": public_url,
        "alternate": "https://blog.example/",
    }
    assert rss.source.title == "Ann & <co>"
    assert rss.source.href == public_url
    assert json.loads(api.call("GET", "posts.json").content)["items"][0]["_source"]["feed_url"] == public_url


@pytest.mark.parametrize("form", ["atom", "rss"])
def test_a_filtered_feed_says_what_it_is(member, api, reader, settings, form):
    settings.SITE_URL = "https://example.org/planet/"
    ann = member(name="Ann").publish()
    hidden = member(name="Spam").publish()
    editing.edit(hidden.id, status="hidden")
    Category.objects.create(slug="hot-drinks", name="Hot drinks")
    feed = parsed(api, f"posts.{form}?blog={ann.id},{hidden.id}&category=hot-drinks&language=si&sort=popular").feed
    assert feed.title == "Blogwire: popular; in Hot drinks; from Ann; language si"
    assert feed.link == settings.SITE_URL
    saved = reader.post("lists/", {"name": "Mornings", "filter": {"tag": "tea"}})["feed_url"]
    feed = parsed(api, saved.replace(".atom", f".{form}")).feed
    assert feed.title == "Blogwire: Mornings"
    assert feed.subtitle == "Posts of Blogwire: tagged tea"


def test_the_public_list_has_the_members_and_nothing_that_is_for_staff(member, api):
    ann = member(path="/feed?key=news", groups=["Hills", "Tea"])
    hidden = member()
    editing.edit(ann.id, name="Ann", notes="Owes us a fee")
    editing.edit(hidden.id, status="hidden")
    response = api.call("GET", "blogs.opml")
    (listed,) = read_list(response.content).blogs
    assert listed.feed_url == ann.url
    assert listed.name == "Ann"
    assert listed.groups == ("Hills", "Tea")
    assert response["Content-Type"].startswith("text/x-opml")
    assert b"fee " not in response.content
