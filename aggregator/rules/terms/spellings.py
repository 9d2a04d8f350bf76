"""Gives one spelling to text that can be typed in several ways which a reader takes for the same.

Unicode's own normal forms deal with most such cases, and these rules with the rest. Only search uses them. Posts'
identities go by `core/words.py` alone, so a new rule here needs nothing more than indexing again.
"""

import re
import unicodedata
from collections.abc import Iterator

import regex

# Each item is a variant, an equals sign, and the spelling that stands for it.
VARIANTS = {
    "Apostrophes that Unicode counts as letters": "ʼ=' ʻ=' ʹ=' ʽ=' ʾ=' ʿ=' ꞌ='",
    "Arabic, Persian and Urdu keyboards": "ی=ي ى=ي ک=ك ڪ=ك ہ=ه ۀ=ه ۂ=ه ە=ه ة=ه ۃ=ه ٱ=ا",
    "Yiddish ligatures": "װ=וו ױ=וי ײ=יי",
    "Malayalam's chillus, which older text has as a letter and a virama": "ൻ=ന് ൻ്=ന് ൺ=ണ് ർ=ര് ൽ=ല് ൾ=ള് ൿ=ക് ൎ=ര്",
    "Malayalam vowels that are typed in pieces": "ൌ=ൗ െെ=ൈ ഇൗ=ഈ ഉൗ=ഊ എെ=ഐ ഒാ=ഓ ഒൗ=ഔ",
    "Sinhala vowels that are typed in pieces": "අා=ආ අැ=ඇ අෑ=ඈ එ්=ඒ එෙ=ඓ ඔ්=ඕ ඔෟ=ඖ උෟ=ඌ ඍෘ=ඎ ෙෙ=ෛ ෘෘ=ෲ ේා=ෝ ාෙ=ො ාේ=ෝ",
    "Devanagari vowels that are typed in pieces": "अा=आ अो=ओ अौ=औ अॉ=ऑ आे=ओ आै=औ अाे=ओ अाै=औ एे=ऐ ाे=ो ाै=ौ ेा=ो",
    "Devanagari letters with a nukta, and its two signs for a nasal vowel": "ऩ=न ऱ=र ऴ=ळ ँ=ं",
    "Bengali, Gurmukhi, Gujarati and Oriya": "ৎ=ত্ অা=আ ਅਾ=ਆ ਅੈ=ਐ ਅੌ=ਔ ੰ=ਂ અા=આ અે=એ અૈ=ઐ અો=ઓ અૌ=ઔ ଅା=ଆ",
    "Tamil": "ஶ்ரீ=ஸ்ரீ",
    "Thai and Lao": "เเ=แ ເເ=ແ ํา=ำ ํ่า=่ำ ํ้า=้ำ ໍາ=ຳ",
}
ONE_SPELLING = dict(item.split("=") for items in VARIANTS.values() for item in items.split())
VARIANT = re.compile("|".join(sorted(ONE_SPELLING, key=len, reverse=True)))
NUKTA = regex.compile(r"\p{Canonical_Combining_Class=Nukta}")
OTHER_DIGIT = re.compile(r"(?![0-9])\d")
# Hindi writes a nasal before a consonant of its own class either in full or as a dot, as in हिन्दी and हिंदी.
NASAL_IN_FULL = re.compile("ङ्(?=[क-घ])|ञ्(?=[च-झ])|ण्(?=[ट-ढ])|न्(?=[त-ध])|म्(?=[प-भ])")
HALF_SPACE = regex.compile(r"\u200c(?<=\p{Arabic}\p{M}*\u200c)(?=\p{Arabic})")


def one_spelling(text: str) -> str:
    """Returns a text with its variants replaced. It must be in NFKC and in lower case, with no joiners."""
    text = NUKTA.sub("", text)
    text = VARIANT.sub(lambda variant: ONE_SPELLING[variant[0]], text)
    text = NASAL_IN_FULL.sub("ं", text)
    return OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)


def readings(text: str) -> Iterator[str]:
    """Yields the text, and then a copy of the same length with spaces for its half-spaces, if it has any.

    Persian joins the parts of a word with a half-space. Those who lack that key type either a space or nothing, so such
    a text is found both ways.
    """
    yield text
    if "\u200c" in text and HALF_SPACE.search(text):
        yield HALF_SPACE.sub(" ", text)
