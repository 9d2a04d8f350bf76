"""Stems the languages that Snowball lacks or serves badly, by taking off the affixes that a word can have.

Affixes come off for as long as there are any. That may cut into the root, but cuts each of its forms alike.
"""

from functools import cache

import regex

MAX_ENDINGS = 8  # No more than this many come off one word.


def _any_of(affixes: str) -> str:
    """Returns a pattern for any of the space-separated affixes, which tries the longest first."""
    return "|".join(sorted(affixes.split(), key=len, reverse=True))


@cache
def _endings(language: str) -> regex.Pattern[str]:
    """Returns a pattern that matches all of a word's endings, from the end of the word backwards."""
    alternatives, min_letters = ENDINGS[language]
    after_enough_letters = rf"(?<=(?:\p{{L}}\p{{M}}*){{{min_letters}}})"
    return regex.compile(rf"(?r)(?:{after_enough_letters}(?:{alternatives})){{0,{MAX_ENDINGS}}}")


# An ending that starts with a vowel starts with its sign, and any last sign comes off by itself. So the stem of
# රටේ, රටක් and රටවල් is රට.
_SINHALA = _any_of("ය ව ක ට ම ගේ ගෙන හි වල දී ෙන ින න් යන ුන යත ටත වත ේත මත වර තුම")
_TAMIL = "|".join(
    [
        _any_of("ிற்க ால ுடன ோட ிடம ிருந்த ுடைய ாக ான ானத கள ங்கள க்கள ட்கள ற்கள த்த ம க் ச் த் ப் ் ு ா ை ே ோ"),
        "(?:ில|ின)(?!ி$)",  # These stay where the root itself ends so, as கணினி does.
        "(?<=[ிீைுாோ])(?:க்க|[யவ](?=[ிுைோே]|ா[கலன]))",  # These join an ending to a root's last vowel.
        "(?<=ட)்ட|(?<=ற)்ற|(?<=ல)்ல|(?<=ண)்ண",  # A last letter may double, as in நாடு and நாட்டில்.
    ]
)
# These two are spelt as `spellings.py` leaves them, so য় has no nukta, and a chillu is a letter and a virama.
_BENGALI = "|".join(
    [
        _any_of("ের েরা কে দের গুল টা টি খান তেই"),
        # After a bare consonant these would be part of the root, as in শহর and ভারত.
        "(?<=[া-ৌইও])(?:র|রা|তে|য)",
        "(?<=\\p{L})রা|(?<=\\p{M})[ইও]|[া-ৌ]",
    ]
)
_MALAYALAM = "|".join(
    [
        _any_of("ില ിന ുട ോട ാല ിലേക്ക ുള്ള ായ ാണ ായിരുന്ന ുകള കള ങ്ങള ക്കള മാര ത്ത ം ് ു ാ ി െ േ ോ ൂ"),
        "(?<=ന)്റ|(?<=[്ിയ])ക്ക|(?<!്)യ(?=്?ക്ക|ത്ത|[ിുെോാ])|(?<=ു)വ(?=[ിുെോാ])|[മവ](?=ാ[ണയ]|ും)",  # These join endings on.
        "(?<=ട)്ട|(?<=റ)്റ",  # A last letter may double, as in വീട് and വീട്ടിൽ.
    ]
)
_DHIVEHI = _any_of("ގެ ގައ ގާ ަށ ިނ ުނ ަކ ެކ ތައ ތަކ ެވ ވެސ މެނ އ")

# Every 28th syllable in Unicode's block of Hangul is an open one, which ends in a vowel.
_OPEN = "".join(map(chr, range(0xAC00, 0xD7A4, 28)))
_KOREAN = "|".join(
    [
        _any_of(
            "에서 에게 한테 께서 부터 까지 보다 처럼 마다 조차 밖에 에 의 도 만 들 입니다 합니다 했습니다 됩니다 "
            "습니다 하다 한다 했다 하는 하고 하여 해서 해요 했어요 하면 하기 하지 되다 된다 됐다 되는 었 았 겠 "
            "어요 아요 지만"
        ),
        rf"(?<![{_OPEN}])(?:{_any_of('이 은 을 과 으로 으로서 으로써 이다 이나 이랑 이라고 이에요 는다 는 다 고')})",
        rf"(?<=[{_OPEN}])(?:{_any_of('가 는 를 와 랑 라고 예요 였다')})",
        "로",
    ]
)

# Each language has a pattern for one ending, and the fewest letters that must be left.
ENDINGS = {
    "si": (rf"{_SINHALA}|(?<!්)ලා|(?<=ස)්ස|[\u0dca-\u0ddf]", 2),
    "ta": (_TAMIL, 2),
    "bn": (_BENGALI, 2),
    "ml": (_MALAYALAM, 2),
    "dv": (rf"{_DHIVEHI}|\p{{M}}", 2),
    "ko": (_KOREAN, 1),
    "ar": (_any_of("ات ون ين ان ها هم نا ه ت ي ا"), 3),
}
_ARABIC_PREFIXES = regex.compile(r"(?:[وفبك]?ال(?=..)|لل(?=..)|[وفبل](?=...))*")
_SPELT_EITHER_WAY = str.maketrans("ණළ", "නල")  # These letters sound alike in Sinhala.
_BEFORE_AN_ENDING = {"ސ": "ހ", "މ": "ނ"}  # In Dhivehi, ބަސް has ބަހުގެ, and ނަން has ނަމުގެ


def without_affixes(word: str, language: str) -> str:
    """Returns the stem of a folded word in one of the languages of `ENDINGS`."""
    word = _ARABIC_PREFIXES.sub("", word, count=1)
    if endings := _endings(language).match(word):
        word = word[: endings.start()]
    root = word.translate(_SPELT_EITHER_WAY)
    last_letter = root[-1:]
    return root[:-1] + _BEFORE_AN_ENDING.get(last_letter, last_letter)
