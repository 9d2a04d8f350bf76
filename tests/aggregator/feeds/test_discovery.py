from aggregator.feeds.discovery import declared_feeds, likely_feeds


def test_a_pages_feeds_come_best_first():
    page = b"""<html><head><base href="/blog/">
        <link rel="alternate" type="application/rss+xml" title="Comments Feed" href="talk.xml">
        <link rel="alternate" type="application/json" href="/wp-json/wp/v2/pages/2">
        <link rel="alternate" type="text/xml+oembed" href="/embed">
        <link rel="alternate" hreflang="si" href="/si/">
        <!-- <link rel="alternate" type="application/rss+xml" href="old.xml"> -->
        <link rel="alternate" type="application/feed+json" href="feed.json">
        <LINK REL=Alternate TYPE=application/atom+xml HREF=atom.xml?a=1&amp;b=2>"""
    assert declared_feeds(page, url="https://a.example/") == [
        f"https://a.example/blog/{name}" for name in ("atom.xml?a=1&b=2", "feed.json", "talk.xml")
    ]


def test_likely_feeds_lie_beside_the_page_and_then_at_the_root():
    likely = likely_feeds("https://a.example/blog/index.html?page=2")
    assert likely[0] == "https://a.example/blog/feed/"
    assert "https://a.example/feed/" in likely
    assert len(likely) <= 8
