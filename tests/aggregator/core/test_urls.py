import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.core.addresses import comparable_url
from aggregator.core.urls import typed_address, web_url, without_tracking


@pytest.mark.parametrize(
    ("raw", "url"),
    [
        ("../b c", "https://a.example/b%20c"),
        ("/x/../b", "https://a.example/b"),
        ("//b.example/ලිපි", "https://b.example/ලිපි"),
        ("www.b.example/1", "https://www.b.example/1"),
        ("HTTP://[::1]:8000/\n", "http://[::1]:8000/"),
        ("java\tscript:alert(1)", ""),
        ("https://bank.example@b.example/", ""),
        ("https://b.example\\.c.example/", ""),
        ("https://b.example:99999/", ""),
        ("https://", ""),
        ("", ""),
    ],
)
def test_only_absolute_web_addresses_come_out(raw, url):
    assert web_url(raw, "https://a.example/posts/1") == url


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("?utm_source=rss&fbclid=1", ""),
        ("?q=a+b%2f&UTM_Medium=x&flag#part", "?q=a+b%2f&flag#part"),
        ("?source=rss----1a2b", ""),
        ("#utm_source=feed", ""),
        ("?source=archive&ref=7&&", "?source=archive&ref=7&&"),
    ],
)
def test_tracking_goes_and_the_rest_stays_as_written(written, kept):
    assert without_tracking(f"https://a.example/{written}") == f"https://a.example/{kept}"


@pytest.mark.parametrize(
    "typed", ["a.example/rss", " <https://a.example/rss> ", "feed://a.example/rss", "feed:https://a.example/rss"]
)
def test_a_typed_address_is_understood(typed):
    assert typed_address(typed) == "https://a.example/rss"


def test_a_typed_port_is_not_a_scheme():
    assert typed_address("localhost:8000/rss") == "https://localhost:8000/rss"


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("", "empty"), ("my blog", "spaces"), ("ftp://a.example", "http"), ("me@a.example", "email"), ("blog", "not a")],
)
def test_a_bad_address_is_refused_with_the_reason(typed, reason):
    with pytest.raises(ValueError, match=reason):
        typed_address(typed)


@given(
    st.lists(
        st.sampled_from(["www.", "a", "B", ".", "/", "/index.html", "%41", ":80", "?", "#", "_", "~", "@"]), max_size=8
    )
)
@settings(max_examples=500)
def test_a_plain_address_is_compared_as_any_other_is(pieces):
    rest = "".join(pieces)
    # A scheme in capitals takes the slow way.
    assert comparable_url(f"http://{rest}") == comparable_url(f"HTTP://{rest}")
