import pytest

from aggregator.core.text import clean_line, shorten
from aggregator.core.words import words
from aggregator.feeds.html.text import plain_text


def test_plain_text_is_what_a_reader_sees():
    html = '<style>p{}</style><p title="a>b">Un<b>like</b>ly</p><!-- no --><li>1 < 2 &amp;amp; 3</li><script>x</script>'
    assert plain_text(html) == "Unlikely 1 < 2 &amp; 3"


def test_a_clean_line_keeps_joiners_but_no_controls():
    assert clean_line(" a\0b\ud800\t\x0bc\u200dd\x9f\n") == "ab c\u200dd"


def test_any_run_of_any_spaces_becomes_one():
    for space in filter(str.isspace, map(chr, range(0x20, 0x10000))):
        assert clean_line(f"{space}a{space}b {space} c{space}") == "a b c"


@pytest.mark.parametrize("letter", "aя")
def test_a_word_is_cut_after_a_hundred_letters(letter):
    assert [len(word) for word in words(f"{letter * 100}, {letter * 101}")] == [100, 100, 1]
    assert [len(word) for word in words(f"{letter * 100}, {letter * 100}")] == [100, 100]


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
