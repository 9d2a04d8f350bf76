from urllib.parse import quote

import pytest

from aggregator.rules.terms.queries import read_search
from aggregator.rules.terms.snippets import snippet
from aggregator.rules.terms.spellings import ONE_SPELLING, one_spelling
from tests.support.sites import item

# Each pair is two spellings of the same two words.
SAME = {
    "chillu": ("അവൻ വന്നു", "അവന്\u200d വന്നു"),
    "nta": ("എന്റെ വീട്", "എൻ്റെ വീട്"),
    "nukta": ("ज़िंदगी लड़की", "जिंदगी लडकी"),
    "nasal": ("हिन्दी कहानियाँ", "हिंदी कहानियां"),
    "half-space": ("دانش\u200cآموز خوب", "دانش آموز خوب"),
    "no half-space": ("می\u200cخواهم بروم", "میخواهم بروم"),
    "yeh and kaf": ("کتاب ایرانی", "كتاب ايراني"),
    "teh marbuta": ("مدرسة كبرى", "مدرسه كبري"),
    "Persian digits": ("۱۴۰۲ سال", "1402 سال"),
    "Bengali digits": ("২০২৪ সাল", "2024 সাল"),
    "khanda ta": ("উৎসব শুরু", "উত্\u200dসব শুরু"),
    "apostrophe": ("мʼясо свіже", "м'ясо свіже"),
    "okina": ("oʻzbek tili", "o‘zbek tili"),
    "Sinhala vowel": ("ආප්ප කෑවා", "අාප්ප කෑවා"),
    "Tamil sri": ("ஶ்ரீ லங்கா", "ஸ்ரீ லங்கா"),
    "Thai vowel": ("แมว ดำ", "เเมว ดํา"),
}


@pytest.mark.parametrize("stored", [0, 1])
def test_either_spelling_finds_the_other_as_words_as_a_phrase_and_as_a_beginning(blog, api, stored):
    blog.publish(*(item(name, text=spellings[stored]) for name, spellings in SAME.items()))
    missed = []
    for name, spellings in SAME.items():
        typed = spellings[1 - stored]
        queries = [typed, f'"{typed}"', f"{typed.rpartition(' ')[0]}*"]
        missed += [query for query in queries if name not in api.titles(f"q={quote(query)}")]
        missed += [f"-{typed}"] * (name in api.titles("q=" + quote(f'-"{typed}"')))
    assert missed == []


@pytest.mark.parametrize("name", SAME)
def test_a_snippet_marks_the_spelling_that_the_post_has(name):
    text, typed = SAME[name]
    found = snippet(read_search(f'"{typed}"'), f"Yes: {text}!", [""], "")
    assert [found.text[match.start : match.end] for match in found.matches] == [text]


def test_no_variant_is_replaced_by_another_variant():
    assert [spelling for spelling in ONE_SPELLING.values() if one_spelling(spelling) != spelling] == []
