"""Reads the catalogues, which hold the words of the site, the static pages and the emails in one file for a language.

A phrase is known by its English wording. The site's scripts read the same files, in clients/web/catalogue.js.
"""

import json
import re
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.numbers import format_decimal
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

ENGLISH = "en"
LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[A-Z][a-z]{3})?(-[A-Z]{2})?")
PLACEHOLDER = re.compile(r"\{(\w+)\}")

Wording = str | dict[str, str]  # A phrase with a `count` has a wording for each of Unicode's plural categories.


@dataclass(frozen=True)
class Catalogue:
    code: str
    name: str
    direction: str
    months: list[str]
    phrases: dict[str, Wording]
    file: Path
    locale: Locale

    def say(self, phrase: str, **values: object) -> str:
        """Returns the phrase as plain text, with each `{name}` replaced by its value. `count` chooses the plural."""
        wording = self.phrases.get(phrase)
        if not wording and self.code != ENGLISH:
            return catalogue(ENGLISH).say(phrase, **values)
        count = values.get("count")
        if isinstance(count, int):
            values["count"] = format_decimal(count, locale=self.locale)
        if isinstance(wording, dict):
            category = self.locale.plural_form(count) if isinstance(count, int) else "other"
            wording = wording.get(category) or wording["other"]
        return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), wording or phrase)

    def month_in_words(self, day: date) -> str:
        return self.say("{month} {year}", month=self.months[day.month - 1], year=day.year)

    def day_in_words(self, day: date) -> str:
        return self.say("{day} {month} {year}", day=day.day, month=self.months[day.month - 1], year=day.year)


def catalogue(language: str = "") -> Catalogue:
    """Returns the catalogue of this language, or the site's own if there is no such catalogue."""
    return catalogues().get(language) or catalogues()[settings.SITE_LANGUAGE]


def catalogues() -> dict[str, Catalogue]:
    """Returns every catalogue by its language's code. An operator's file replaces the built-in one of its name."""
    return _read_folders(tuple(settings.CATALOGUE_FOLDERS))


@cache
def _read_folders(folders: tuple[Path, ...]) -> dict[str, Catalogue]:
    files = {file.stem: file for folder in folders for file in folder.glob("[!.]*.json")}
    return {code: _read(files[code]) for code in sorted(files)}


def _read(file: Path) -> Catalogue:
    try:
        if not LANGUAGE_CODE.fullmatch(file.stem):
            raise ValueError("name it for its language's code, as in pt.json or pt-BR.json")
        document = json.loads(file.read_bytes().decode("utf-8-sig"))
        _check(document)
    except UnicodeDecodeError:
        raise ImproperlyConfigured(f"The catalogue {file} is wrong: save it as UTF-8") from None
    except (ValueError, OSError) as error:
        raise ImproperlyConfigured(f"The catalogue {file} is wrong: {error}") from None
    return Catalogue(
        code=file.stem,
        name=document["name"],
        direction=document["direction"],
        months=document["months"],
        phrases=document["phrases"],
        file=file,
        locale=_locale(file.stem),
    )


def _check(document: Any) -> None:
    if not isinstance(document, dict) or not isinstance(document.get("phrases"), dict):
        raise ValueError('it needs an object of "phrases", as en.json has')
    if not isinstance(document.get("name"), str) or not document["name"].strip():
        raise ValueError('it needs a "name", which is what the language calls itself')
    if document.get("direction") not in ("ltr", "rtl"):
        raise ValueError('it needs a "direction" of "ltr" or "rtl"')
    months = document.get("months")
    if not isinstance(months, list) or len(months) != 12 or not all(isinstance(month, str) for month in months):
        raise ValueError('it needs a list of the twelve "months"')
    for phrase, wording in document["phrases"].items():
        forms = wording if isinstance(wording, dict) else {"other": wording}
        if "other" not in forms or not all(isinstance(form, str) for form in forms.values()):
            raise ValueError(f'give "{phrase}" a text, or an object of plural forms that has "other"')
        for form in forms.values():
            if unknown := set(PLACEHOLDER.findall(form)) - set(PLACEHOLDER.findall(phrase)):
                raise ValueError(f'"{phrase}" has no value named {{{min(unknown)}}}')


def _locale(code: str) -> Locale:
    """Returns the rules for a language's numbers and plurals, or those of English if Unicode has none for it."""
    try:
        return Locale.parse(code, sep="-")
    except UnknownLocaleError:
        return Locale(ENGLISH)
