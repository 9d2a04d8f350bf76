import random
import string

import pytest

from aggregator.core.secrecy import Secrecy, base_for_links, secrecy_of

UUID = "afaf2a3c-e11a-4783-a358-9e2d20d76a69"


@pytest.mark.parametrize(
    "address",
    [
        "a.example/feed?lang_code=si",
        "a.example/feed?key=news",
        "a.example/feed?xn_auth=no&author=2",
        "a.example/feed?alt=rss&tag=best-of-2020-and-2021&keywords=tea",
        "a.example/feed?key=%E0%B6%9A%E0%B6%B8%E0%B6%BD",
        "a.example/tag/auth/feed/",
        "a.example/gsoc2026blog/MyWorldObservationJournal/feed.xml",
        "a.example/feeds/3693082774051755513/posts/default/-/OCaml",
        "medium.com/feed/unexpected-token",
        "medium.com/feed/@l33th4x0r",
        "www.youtube.com/feeds/videos.xml?channel_id=UC3s0BtrBJpwNDaflRSoiieQ",
        "feeds.feedburner.com/blogspot/hsDuQx",
        "feeds.megaphone.fm/ESP9247246951",
        f"feeds.acast.com/public/shows/{UUID}",
        f"www.omnycontent.com/d/playlist/{UUID}/{UUID}/{UUID}/podcast.rss",
    ],
)
def test_an_innocent_address_needs_nobody(address):
    assert secrecy_of(f"https://{address}") == Secrecy.PUBLIC


@pytest.mark.parametrize(
    "address",
    [
        "a.example/feed?token=u3wbDvo4lRit0lRZ5R0m",
        "a.example/feed?tag=tea&amp;api_key=12345",
        "a.example/feed?password=sesame",
        "a.example/feed?X-Amz-Signature=0123456789abcdef",
        "a.example/feed?key=0123456789abcdef",
        "a.example/feed#access_token=0123456789abcdef",
        f"a.example/feed/private/{UUID}.rss",
        f"feeds.simplecast.com/show?auth={UUID}",
    ],
)
def test_a_credential_by_name_and_by_looks_is_secret(address):
    assert secrecy_of(f"https://{address}") == Secrecy.SECRET


@pytest.mark.parametrize(
    "address",
    [
        f"a.example/{UUID}/feed",
        "a.example/rss/60e1767cf877a4023a2caee2.xml",
        "a.example/private/sesame/feed",
        "a.example/feed?token=ethereum",
        "a.example/feed?key=abc123",
        "a.example/feed?u=0123456789abcdef0123",
        "a.example/feed?user_id=0123456789abcdef0123",
        "a.example/feed?0123456789abcdef0123",
        "a.example/feed?u3wbDvo4lRit0lRZ5R0m==",
        f"feeds.simplecast.com.a.example/{UUID}",
    ],
)
def test_what_may_be_either_is_doubtful(address):
    assert secrecy_of(f"https://{address}") == Secrecy.DOUBTFUL


@pytest.mark.parametrize(
    "letters", ["abcdef", string.ascii_lowercase, string.ascii_letters, string.ascii_letters + "-_"]
)
def test_hardly_any_random_token_in_a_path_passes_for_innocent(letters):
    chance = random.Random(1)
    tokens = ["".join(chance.choices(letters + string.digits, k=24)) for _ in range(1000)]
    assert sum(secrecy_of(f"https://a.example/feed/{token}") == Secrecy.PUBLIC for token in tokens) < 10


@pytest.mark.parametrize(
    ("path", "base"),
    [
        ("/blog/feed?key=news", "/blog/feed?key=news"),
        ("/blog/feed?token=sesame", "/blog/"),
        (f"/blog/{UUID}/all/feed", "/blog/"),
    ],
)
def test_relative_links_start_from_as_much_of_the_address_as_is_innocent(path, base):
    assert base_for_links(f"https://a.example{path}") == f"https://a.example{base}"
