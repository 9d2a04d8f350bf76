import pytest

from aggregator.feeds.reading import read_feed


@pytest.fixture
def rss():
    def build(items="", channel="<title>Hill notes</title><link>https://hill.example/</link>"):
        return f'<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel>{channel}{items}</channel></rss>'

    return build


@pytest.fixture
def atom():
    def build(entries="", root=""):
        return f'<feed xmlns="http://www.w3.org/2005/Atom" {root}><title>Hill notes</title>{entries}</feed>'

    return build


@pytest.fixture
def read():
    def read(document, url="https://feeds.example/hill/rss", **options):
        return read_feed(document.encode() if isinstance(document, str) else document, url=url, **options)

    return read


@pytest.fixture
def item(rss, read):
    """Returns a function that reads one RSS item into an entry."""
    return lambda fields: read(rss(f"<item>{fields}</item>")).entries[0]


@pytest.fixture
def entry(atom, read):
    """Returns a function that reads one Atom entry into an entry."""
    return lambda fields: read(atom(f"<entry>{fields}</entry>")).entries[0]
