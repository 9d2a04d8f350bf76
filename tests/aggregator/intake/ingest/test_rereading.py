"""A fix to the rules for reading reaches what is already stored."""

import json
from dataclasses import asdict
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aggregator.feeds import reading
from aggregator.feeds.html import sanitising
from aggregator.feeds.html.content import read_content
from aggregator.models import Change, Post
from aggregator.sandbox import lanes
from aggregator.store.posts import batches, resanitising
from tests.support.sites import Reply, ago, item, rss

ITEMS = [item(f"Post {n}", date=ago(days=n + 1), text=f"<p>Text {n}</p>") for n in range(3)]
UNSAFE = '<p onclick="steal()">Kept</p><script>leaked()</script>'


def with_etag(seen):
    return Reply(status=304) if "if-none-match" in seen.headers else Reply(rss(*ITEMS), headers={"ETag": '"a"'})


def places():
    return list(Post.objects.order_by("pk").values_list("pk", "listed_at"))


def updates():
    return list(Change.objects.filter(type="post.updated").values_list("object_id", flat=True))


def test_new_rules_read_every_entry_again_and_log_only_what_comes_out_differently(blog, site, monkeypatch):
    before = blog.answer(with_etag) and places()
    # As if the old rules had misread all by which this post could be known.
    misread = blog.post("Post 1")
    nothing_alike = dict.fromkeys(("title", "excerpt", "guid", "content_html"), "garbled")
    keys = dict.fromkeys(("guid_key", "link_key", "title_key"), 1)
    Post.objects.filter(pk=misread.pk).update(url="https://x.example/", published_at=None, **nothing_alike, **keys)
    assert "garbled" in blog.poll().titles

    monkeypatch.setattr(reading, "READING_VERSION", "the next")
    assert blog.poll().titles == ["Post 0", "Post 1", "Post 2"]
    assert (places(), updates(), blog.post("Post 1").content_html) == (before, [misread.pk], "<p>Text 1</p>")
    assert blog.poll().row.health.not_modified == 1
    assert "if-none-match" in site.requests[-1].headers


def test_a_new_sanitiser_reaches_posts_that_have_left_their_feed(blog, api, monkeypatch):
    before = blog.publish(*ITEMS) and places()
    resanitising.resanitise_posts()
    old = blog.post("Post 2")
    Post.objects.filter(pk=old.pk).update(content_html=UNSAFE)
    resanitising.resanitise_posts()
    assert blog.post("Post 2").content_html == UNSAFE, "nothing is looked at while the sanitiser stays the same"

    monkeypatch.setattr(sanitising, "SANITISER_VERSION", "the next")
    monkeypatch.setattr(batches, "MAX_SANDBOX_CHARACTERS", 20)
    resanitising.resanitise_posts()
    assert (places(), updates(), api.get(f"posts/{old.pk}/")["content_html"]) == (before, [old.pk], "<p>Kept</p>")
    assert (api.titles("q=kept"), api.titles("q=leaked")) == (["Post 2"], [])


def test_sanitising_again_does_not_undo_an_edit_that_came_meanwhile(blog, monkeypatch):
    blog.publish(*ITEMS)
    Post.objects.update(content_html=UNSAFE)
    sanitised = resanitising.sanitised
    monkeypatch.setattr(
        resanitising, "sanitised", lambda texts: (Post.objects.update(content_html="Edited"), sanitised(texts))[1]
    )
    resanitising.resanitise_posts()
    assert {post.content_html for post in blog.posts} == {"Edited"}
    assert not updates()


def test_a_post_that_is_too_costly_to_sanitise_again_keeps_its_text_and_spares_the_others(blog, monkeypatch):
    def choosy(cost, function, texts):
        if UNSAFE in texts:
            raise lanes.TooCostly
        return call(cost, function, texts)

    blog.publish(*ITEMS).row.posts.filter(title="Post 1").update(content_html=UNSAFE)
    call = lanes.call
    monkeypatch.setattr(lanes, "call", choosy)
    resanitising.resanitise_posts()
    assert [post.content_html for post in blog.posts] == ["<p>Text 0</p>", "Kept", "<p>Text 2</p>"]


PIECES = [
    *("text", "\n", "&nbsp;", "&amp;", "<", " ", "<p>", "</p>", "<b>", "</b>", "<pre>", "</pre>", "<ul><li>", "<h1>"),
    *('<a href="/x?a=1&b=2">', "</a>", "<table><tr><td>", "</table>", "<form>", "</form>", "<button>", "<font>"),
    *('<img data-src="/a.jpg" width=1 height=1>', '<iframe src="/v"></iframe>', '<video src="/v.mp4">', "<object>"),
    *(
        '<a href="#n">',
        '<li id="n">',
        "<math><mi>",
        "</math>",
        '<code class="language-c">',
        "<svg><title>T</title></svg>",
    ),
]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_the_same_sanitiser_finds_nothing_to_change(pieces):
    stored = read_content("".join(pieces), "https://blog.example/").safe_html("https://blog.example/")
    assert sanitising.sanitise_again([stored]) == [stored]


SAMPLE = """<p class="a" style="color:red" onclick="x()">කවි &amp; <b>bold</b> <a href="/x?utm_source=a">link</a></p>
<figure><img data-src="/a.jpg" srcset="/a2.jpg 2x" alt="A"><figcaption>Caption</figcaption></figure>
<pre><code class="language-py">x = 1</code></pre><math><mi>x</mi></math><sup id="n"><a href="#fn">1</a></sup>
<iframe src="https://video.example/v"></iframe><audio src="/a.mp3"></audio><svg><circle/></svg><script>x()</script>
<p hidden>Hidden</p><div style="display:none">Unseen</div><form><input value="v"></form><table><tr><td>1</table>"""
JSON_ITEM = {"id": 1, "url": "/1", "content_html": SAMPLE, "date_published": "2020-03-02", "tags": ["A", "a"]}
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><author><name>Ann</name></author><entry><id>tag:a,2020:1</id>
<title type="html">A &lt;b&gt;title&lt;/b&gt;</title><link href="/2"/><updated>2 mars 2020 08:00 CET</updated>
<link rel="enclosure" type="audio/mpeg" href="/a.mp3"/><summary>In short, it rained.</summary></entry></feed>"""


@pytest.mark.parametrize(
    ("version", "number", "output", "fingerprint"),
    [
        (
            sanitising.SANITISER_VERSION,
            "2",
            lambda: sanitising.sanitise(SAMPLE, "https://blog.example/"),
            "de205d2db42b",
        ),
        (reading.READING_VERSION, "6", lambda: [asdict(entry) for entry in sample_entries()], "2d7bc4da892c"),
    ],
    ids=["sanitising", "reading"],
)
def test_rules_that_change_get_a_new_version(version, number, output, fingerprint):
    """If this fails, raise ALLOWLIST_VERSION or CLEANING_VERSION, unless nh3 is new, and put the new values here."""
    assert (version.partition(",")[0], sha256(repr(output()).encode()).hexdigest()[:12]) == (number, fingerprint)


def sample_entries():
    in_rss = item("One &amp; <i>two</i>", guid="1", date="2020-03-02T08:00:00", text=SAMPLE, tags=["Tea"], author="Ann")
    for feed in (rss(in_rss), ATOM, json.dumps({"title": "A blog", "items": [JSON_ITEM]})):
        yield from reading.read_feed(feed.encode(), url="https://blog.example/feed").entries
