import pytest

from aggregator.feeds.discovery import find_feed_candidates, likely_feeds

SITE = "https://a.example"
CHANNEL = "UC" + "x" * 22


def declaring(*paths):
    return "".join(f'<link rel="alternate" type="application/rss+xml" href="{path}">' for path in paths).encode()


def test_a_pages_feeds_come_best_first():
    page = b"""<html><head><base href="/blog/">
        <link rel="alternate" type="application/rss+xml" title="Comments Feed" href="talk.xml">
        <link rel="alternate" type="application/json" href="/wp-json/wp/v2/pages/2">
        <link rel="alternate" type="text/xml+oembed" href="/embed">
        <link rel="alternate" hreflang="si" href="/si/">
        <!-- <link rel="alternate" type="application/rss+xml" href="old.xml"> -->
        <link rel="alternate" type="application/feed+json" href="feed.json">
        <LINK REL=Alternate TYPE=application/atom+xml HREF=atom.xml?a=1&amp;b=2>"""
    assert find_feed_candidates(page, url=SITE).named == [
        f"{SITE}/blog/{name}" for name in ("atom.xml?a=1&b=2", "feed.json", "talk.xml")
    ]


def test_likely_feeds_lie_beside_the_page_and_then_at_the_root():
    likely = likely_feeds("https://a.example/blog/index.html?page=2")
    assert likely[0] == "https://a.example/blog/feed/"
    assert "https://a.example/feed/" in likely
    assert len(likely) <= 8


def test_an_anchor_names_a_feed_only_on_the_pages_own_host_or_a_feed_service():
    page = b"""<a href="/about">About</a> <a href="https://friend.example/feed/">A friend</a> <a href="/comments/feed/">
        <a href="/subscribe">RSS</a> <a href="https://feeds.feedburner.com/tea">Follow</a> <a href="/feedback">Hi</a>"""
    assert find_feed_candidates(page, url=SITE).named == [f"{SITE}/subscribe", "https://feeds.feedburner.com/tea"]


@pytest.mark.parametrize(
    ("path", "declared", "first"),
    [
        ("/tag/tea/", ["/feed/", "/comments/feed/", "/tag/tea/feed/"], "/tag/tea/feed/"),
        ("/category/food/tea/page/2/", ["/feed/", "/category/food/tea/feed/"], "/category/food/tea/feed/"),
        ("/tag/%e0%b6%85/", ["/feed/", "/tag/%E0%B6%85/feed/"], "/tag/%E0%B6%85/feed/"),
        ("/tag/tea.html", ["/feeds/all.atom.xml", "/feeds/tea.atom.xml"], "/feeds/tea.atom.xml"),
        ("/?cat=2", ["/?feed=rss2", "/?feed=rss2&cat=2"], "/?feed=rss2&cat=2"),
        ("/?tag=tea", ["/?feed=rss2"], "/?tag=tea&feed=rss2"),
        ("/search/label/Green%20tea", ["/feeds/posts/default"], "/feeds/posts/default/-/Green%20tea"),
        ("/tag/rss/", ["/rss/", "/tag/rss/rss/"], "/tag/rss/rss/"),
        ("/series/tea/", ["/feed/", "/series/tea/feed/"], "/series/tea/feed/"),
        ("/2020/a-post/", ["/feed/", "/2020/a-post/feed/"], "/feed/"),
    ],
)
def test_a_tags_page_leads_to_the_tags_feed(path, declared, first):
    page = declaring(*declared).replace(b'href="/2020', b'title="Comments Feed" href="/2020')
    candidates = find_feed_candidates(page, url=SITE + path)
    assert [*candidates.named, *candidates.guessed][0] == SITE + first


@pytest.mark.parametrize(
    ("path", "page"),
    [(f"/channel/{CHANNEL}/videos", ""), ("/@tea", f'<link rel="canonical" href="/channel/{CHANNEL}">')],
)
def test_a_youtube_channel_has_its_feed_at_a_known_place(path, page):
    assert find_feed_candidates(page.encode(), url=SITE + path).guessed == [
        f"{SITE}/feeds/videos.xml?channel_id={CHANNEL}"
    ]
