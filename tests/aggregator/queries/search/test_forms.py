from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aggregator.queries.search import filtering
from aggregator.rules.terms.queries import read_search, tidy_query
from aggregator.rules.terms.search_text import post_words, spelt_words
from aggregator.rules.terms.stems import STEMMERS, stem
from tests.support.sites import ago, item

FORMS = {
    "si": ["රට රටේ රටක් රටවල් රටවලට රටෙන්", "ළමයා ළමයි ළමයින් ළමයාගේ", "මිනිසා මිනිස්සු මිනිසුන්", "පොත පොත් පොතක්", "පොල"],
    "ta": ["நாடு நாட்டில் நாடுகள் நாட்டுக்கு", "நாடகம் நாடகத்தை", "மரம் மரத்தின் மரங்களை", "இந்தியா இந்தியாவில்", "இந்த"],
    "dv": ["ރަށް ރަށުގައި ރަށަށް ރަށްތަކުގެ", "ފޮތް ފޮތެއް ފޮތްތައް", "ބަސް ބަހުގެ", "މާލެ މާލޭގައި"],
    "bn": ["দেশ দেশের দেশে দেশগুলো দেশটি", "বই বইয়ের বইটি", "ঢাকা ঢাকার ঢাকায়", "শহর শহরের", "কবি কবির", "কবিতা কবিতায়"],
    "ml": ["കേരളം കേരളത്തിൽ കേരളത്തിന്റെ", "വീട് വീട്ടിൽ വീടുകൾ", "ഇന്ത്യ ഇന്ത്യയുടെ ഇന്ത്യക്ക്", "മനുഷ്യൻ മനുഷ്യന്റെ", "കവി", "കവിത"],
    "ko": ["학교 학교에서 학교는 학교를", "책 책을 책들이", "사과 사과를", "사이", "먹다 먹었다 먹습니다"],
    "ar": ["كتاب الكتاب والكتاب بالكتاب للكتاب لكتاب كتابه", "وزير الوزير والوزير", "مدرسة المدرسة", "بيت والبيت"],
    "ru": ["новый новая новой", "город городами"],
    "fr": ["créée créer créées", "cheval chevaux"],
    "de": ["haus häuser"],
    "nb": ["bil bilene"],
}
TEXTS = {
    "runs": "She was running between the trains at the corner of the station.",
    "corn": "The corn is high, and the farmers run to bring it in before the rain.",
    "german": "Die Häuser in der Altstadt sind schön, und der Zug kommt immer pünktlich an.",
    "french": "Les chevaux sont dans la prairie, et les écoles créées cette année sont belles.",
    "mixed": "අපි ඊයේ ගමට ගියා, එහි හොඳ computers දෙකක් සහ පොත් ගොඩක් තිබුණා.",
    "arabic": "ذهبنا إلى المدينة واشترينا الخبز والكتاب الجديد من السوق الكبير.",
    "plus": "We rewrote the server in C++, and it has been quick ever since.",
    "sharp": "We rewrote the client in C#, and it has been tidy ever since.",
    "plain": "We kept the driver in C, and it has been fine ever since.",
}


@pytest.mark.parametrize("language", FORMS)
def test_the_forms_of_a_word_share_a_stem_that_other_words_lack(language):
    stems = [{stem(word, language) for word in spelt_words(forms)} for forms in FORMS[language]]
    assert [len(of_one_word) for of_one_word in stems] == [1] * len(stems)
    assert len(set().union(*stems)) == len(stems)


def test_every_stemmer_that_snowball_has_is_used():
    import Stemmer

    ours = {code for codes in STEMMERS.values() for code in codes.split()} - {"si", "dv", "ko", "bn", "ml"}
    assert all(Stemmer.Stemmer(code) for code in ours)
    assert len(ours) == len([name for name in Stemmer.algorithms() if "porter" not in name])


@pytest.mark.parametrize("horizons", [(0, 0), (300, 3000)], ids=["by the index", "post by post"])
@pytest.mark.parametrize("sort", ["latest", "relevance", "oldest"])
def test_what_a_query_finds(blog, api, monkeypatch, horizons, sort):
    monkeypatch.setattr(filtering, "HORIZONS", horizons)
    items = [item(title, text=text, date=ago(hours=n + 1)) for n, (title, text) in enumerate(TEXTS.items())]
    blog.publish(*items, item("tagged", tags=["Hill country", "Tea estates"], date=ago(days=1)))
    expected = {
        "run": "corn runs",
        "running": "corn runs",
        '"running"': "runs",
        '"run"': "corn",
        '"running between the train"': "",
        "corner": "runs",  # In German, its stem is corn.
        "Haus": "german",
        "cheval créer": "french",
        "ecoles": "french",
        "computer": "mixed",
        "පොත": "mixed",
        "كتاب": "arabic",
        "C++": "plus",
        "c#": "sharp",
        "c": "plain",
        "since -c++": "plain sharp",
        "run -train": "corn",
        'run -"the corn"': "runs",
        "-the -tea -die -les": "arabic mixed",
        "corn OR haus": "corn german",
        "the corn OR station OR nothing": "corn runs",
        '"the corn" OR chev* -prairie': "corn",
        "corn or station": "",
        "OR corn": "",
        "corn OR -station": "",
        "stat*": "runs",
        "sta* r*": "runs",
        "since -cl*": "plain plus",
        "the-corn*": "corn runs",
        "estate": "tagged",
        '"hill country"': "tagged",
        '"country tea"': "",
    }

    def whole_matches(query):
        posts = api.everything(f"posts/?limit=2&sort={sort}&q={quote(query)}")
        return " ".join(sorted(post["title"] for post in posts if not post.get("is_partial_match")))

    assert {query: whole_matches(query) for query in expected} == expected


def test_a_post_too_short_to_tell_its_language_is_stemmed_in_its_blogs(blog, api, staff):
    staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"language": "de"})
    blog.publish(item("Häuser", "https://blog.example/1"))
    assert api.titles("q=haus") == ["Häuser"]


@given(st.lists(st.sampled_from([*'"-*+# abcé“”ර北ی\u200c', " OR "]), max_size=14).map("".join))
def test_a_tidied_query_means_what_was_typed(typed):
    assert read_search(tidy_query(typed)) == read_search(typed)


@given(st.text(), st.text(st.characters(categories=["M", "Lm", "Sk", "Zs"])), st.sampled_from(["", "el", "tr", "fa"]))
def test_stored_text_has_no_empty_word_which_postgresql_would_refuse(title, text, language):
    assert "  " not in post_words(title, "", [title, text], text, language)
