import json
from datetime import date

import pytest
from django.core.exceptions import ImproperlyConfigured

from aggregator.core.catalogues import PLACEHOLDER, catalogue, catalogues
from tests.support.phrases import phrases_in_use

POLISH = {
    "name": "polski",
    "direction": "ltr",
    "months": list("ABCDEFGHIJKL"),
    "phrases": {"{count} cats": {"one": "{count} kot", "few": "{count} koty", "other": "{count} kotów"}},
}


@pytest.fixture
def add(settings, tmp_path):
    settings.CATALOGUE_FOLDERS = [*settings.CATALOGUE_FOLDERS, tmp_path]
    return lambda content, name="pl.json": (tmp_path / name).write_bytes(content)


@pytest.mark.parametrize("language", ["en", "si", "ta"])
def test_each_catalogue_has_every_phrase_and_no_other(language):
    assert sorted(phrases_in_use() ^ catalogues()[language].phrases.keys()) == []


@pytest.mark.parametrize("language", ["en", "si", "ta"])
def test_no_wording_drops_a_value_or_lacks_its_plural(language):
    for phrase, wording in catalogues()[language].phrases.items():
        forms = wording if isinstance(wording, dict) else {"other": wording}
        assert set(forms) == ({"one", "other"} if "{count}" in phrase else {"other"}), phrase
        for form in forms.values():
            assert set(PLACEHOLDER.findall(form)) == set(PLACEHOLDER.findall(phrase)), phrase


def test_a_language_is_added_as_one_file_with_plurals_of_its_own(add):
    add(json.dumps(POLISH, indent=1, ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"))
    said = [catalogue("pl").say("{count} cats", count=count) for count in (1, 3, 5, 22_000)]
    assert said == ["1 kot", "3 koty", "5 kotów", "22\u00a0000 kotów"]
    assert catalogue("pl").say("You are offline.") == "You are offline."


def test_a_value_is_never_read_as_a_phrase():
    assert catalogue("en").say("{month} {year}", month="{year}", year="{0.__class__}") == "{year} {0.__class__}"


def test_dates_follow_their_language_and_an_unknown_language_is_the_sites(settings):
    settings.SITE_LANGUAGE = "si"
    assert catalogue("xx").day_in_words(date(2026, 12, 1)) == "2026 දෙසැම්බර් 1"
    assert catalogue("en").day_in_words(date(2026, 12, 1)) == "1 December 2026"


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b'{"name": "polski",}', "pl.json", "line 1 column"),
        (json.dumps(POLISH).encode("utf-16"), "pl.json", "save it as UTF-8"),
        (json.dumps(POLISH).encode(), "Polish.json", "name it for its language's code"),
        (json.dumps(POLISH | {"months": []}).encode(), "pl.json", "twelve"),
        (json.dumps(POLISH | {"phrases": {"{count} cats": {"one": "kot"}}}).encode(), "pl.json", '"other"'),
        (json.dumps(POLISH | {"phrases": {"{count} cats": "{ile} kotów"}}).encode(), "pl.json", "named {ile}"),
    ],
)
def test_a_wrong_catalogue_is_named_with_the_cause(add, content, name, cause):
    add(content, name)
    with pytest.raises(ImproperlyConfigured, match=f"{name} is wrong: .*{cause}"):
        catalogues()
