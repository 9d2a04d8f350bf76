import pytest

from aggregator.core.text import clean_line, shorten
from aggregator.feeds.html.text import plain_text


def test_plain_text_is_what_a_reader_sees():
    html = '<style>p{}</style><p title="a>b">Un<b>like</b>ly</p><!-- no --><li>1 < 2 &amp;amp; 3</li><script>x</script>'
    assert plain_text(html) == "Unlikely 1 < 2 &amp; 3"


def test_a_clean_line_keeps_joiners_but_no_controls():
    assert clean_line(" a\0b\ud800\t\x0bc\u200dd\x9f\n") == "ab c\u200dd"


@pytest.mark.parametrize(
    ("text", "limit", "short"),
    [
        ("tea and rain", 12, "tea and rain"),
        ("tea, and rain", 8, "tea…"),
        ("tea and rain", 8, "tea and…"),
        ("雨" * 9, 4, "雨雨雨…"),
        ("ශ්\u200dරී" * 9, 3, "ශ්\u200dරී" * 2 + "…"),
        ("🇱🇰" * 3, 3, "🇱🇰" * 3),
        ("👩\u200d🌾" * 4, 3, "👩\u200d🌾" * 2 + "…"),
    ],
)
def test_text_is_cut_between_words_and_never_inside_a_cluster(text, limit, short):
    assert shorten(text, limit) == short
