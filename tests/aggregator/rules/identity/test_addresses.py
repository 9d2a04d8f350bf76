import pytest

from aggregator.rules.identity.addresses import is_widened


@pytest.mark.parametrize("path", ["author/ann/feed/", "?author=3&feed=rss2", "category/tea/feed/", "?cat=3&feed=rss2"])
def test_the_whole_sites_feed_is_wider_than_an_authors_or_a_categorys(path):
    assert is_widened(f"https://blog.example/{path}", "https://blog.example/feed/")
