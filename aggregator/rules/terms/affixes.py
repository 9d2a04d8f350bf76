"""Stems for languages that Snowball lacks or serves badly: a word without the affixes that it can take.

Affixes come off for as long as there are any. That may cut into the root, but cuts each of its forms alike.
"""

from functools import cache

import regex


def _any_of(affixes: str) -> str:
    return "|".join(sorted(affixes.split(), key=len, reverse=True))


@cache
def _endings(language: str) -> regex.Pattern[str]:
    """Matches from the end of a word backwards."""
    alternatives, least_letters = ENDINGS[language]
    return regex.compile(rf"(?r)(?:(?<=(?:\p{{L}}\p{{M}}*){{{least_letters}}})(?:{alternatives})){{0,8}}")


# An ending that starts with a vowel starts with its sign, and any last sign comes off by itself. So the stem of
# රටේ, රටක් and රටවල් is රට.
_SINHALA = _any_of("ය ව ක ට ම ගේ ගෙන හි වල දී ෙන ින න් යන ුන යත ටත වත ේත මත වර තුම")
_TAMIL = "|".join(
    [
        _any_of("ிற்க ால ுடன ோட ிடம ிருந்த ுடைய ாக ான ானத கள ங்கள க்கள ட்கள ற்கள த்த ம க் ச் த் ப் ் ு ா ை ே ோ"),
        "(?:ில|ின)(?!ி$)",  # not where the root itself ends so, as கணினி does
        "(?<=[ிீைுாோ])(?:க்க|[யவ](?=[ிுைோே]|ா[கலன]))",  # what joins an ending to a root that ends in a vowel
        "(?<=ட)்ட|(?<=ற)்ற|(?<=ல)்ல|(?<=ண)்ண",  # a last letter that doubles, as in நாடு and நாட்டில்
    ]
)
_DHIVEHI = _any_of("ގެ ގައ ގާ ަށ ިނ ުނ ަކ ެކ ތައ ތަކ ެވ ވެސ މެނ އ")

_OPEN = "".join(map(chr, range(0xAC00, 0xD7A4, 28)))  # the syllables of Hangul that end in a vowel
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

ENDINGS = {  # each with the fewest letters that must be left
    "si": (rf"{_SINHALA}|(?<!්)ලා|(?<=ස)්ස|[\u0dca-\u0ddf]", 2),
    "ta": (_TAMIL, 2),
    "dv": (rf"{_DHIVEHI}|\p{{M}}", 2),
    "ko": (_KOREAN, 1),
    "ar": (_any_of("ات ون ين ان ها هم نا ة ه ت ي ى ا"), 3),
}
_ARABIC_PREFIXES = regex.compile(r"(?:[وفبك]?ال(?=..)|لل(?=..)|[وفبل](?=...))*")
_SPELT_EITHER_WAY = str.maketrans("ණළ", "නල")  # Sinhala, in which they sound alike
_BEFORE_AN_ENDING = {"ސ": "ހ", "މ": "ނ"}  # Dhivehi: ބަސް has ބަހުގެ, and ނަން has ނަމުގެ


def without_affixes(word: str, language: str) -> str:
    """Of a folded word, in one of the languages of `ENDINGS`."""
    word = _ARABIC_PREFIXES.sub("", word, count=1)
    endings = _endings(language).match(word)
    root = word[: endings.start() if endings else None].translate(_SPELT_EITHER_WAY)
    return root[:-1] + _BEFORE_AN_ENDING.get(root[-1:], root[-1:])
