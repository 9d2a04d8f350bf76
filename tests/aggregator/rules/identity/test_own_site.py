import pytest

from aggregator.rules.identity.own_site import OwnSite


@pytest.mark.parametrize(
    ("feed_url", "page_url", "is_own"),
    [
        ("http://ann.example/feed", "https://www.ann.example/rain", True),
        ("https://ann.example/tags/tea/index.xml", "https://ann.example/2024/rain/", True),
        ("https://feeds.ann.example/all", "https://ann.example/rain", True),
        ("https://host.example/feed/@ann", "https://host.example/@ann/rain", True),
        ("https://host.example/@ann.rss", "https://host.example/@Ann/1", True),
        ("https://host.example/~ann/rss.xml", "https://host.example/%7Eann/rain.html", True),
        ("https://bücher.example/feed", "https://xn--bcher-kva.example/rain", True),
        ("https://ann.example/feed", "https://bo.example/rain", False),
        ("https://ann.example/feed", "https://ann.example:8443/rain", False),
        ("https://ann.example/feed", "https://ann.example@bo.example/rain", False),
        ("https://ann.example/feed", "https://ann.example.bo.example/rain", False),
        ("https://ann.host.example/feed", "https://bo.host.example/rain", False),
        ("https://ann.host.example/feed", "https://host.example/login", False),
        ("https://host.example/feed/@ann", "https://host.example/@bo/rain", False),
        ("https://host.example/~ann/rss.xml", "https://host.example/~ann/../~bo/rain.html", False),
    ],
)
def test_a_page_is_a_blogs_own_only_on_its_feeds_site(feed_url, page_url, is_own):
    assert OwnSite(feed_url).has(page_url) == is_own


def test_a_site_that_a_person_gave_counts_too():
    assert OwnSite("https://burner.example/ann", ("https://ann.example/",)).has("https://ann.example/rain")
