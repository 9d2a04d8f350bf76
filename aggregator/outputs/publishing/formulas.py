"""Tells what each static page needs for its formulas, and gives the files that some page needed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.conf import settings

from aggregator.feeds.html.formulas.delimiters import find_formulas
from aggregator.feeds.html.formulas.marked import PICTURE_MARK, is_formula_picture
from aggregator.feeds.html.formulas.prose import has_tex

FOLDER = "maths"

_PICTURE = re.compile(r"<img [^>]*+")
# These are patterns in the site's folder, whose layout is kept, because the files name each other.
_STYLES = ("styles/formulas.css",)
_FONT = ("vendor/stix-two-math*",)
_SCRIPTS = ("formulas.js", "formulas/*.js", "vendor/[Tt]emml*")


@dataclass(frozen=True)
class PageFormulas:
    """A template is given this as `formulas`. The addresses are empty on a page that does not need them."""

    styles: str
    script: str


def patterns_needed(posts: Iterable[Mapping[str, Any]]) -> list[str]:
    """Returns the patterns of the files that a page of these posts needs. Each post is as a template is given it."""
    return sorted({pattern for post in posts for pattern in _needed_by(post)})


def for_page(patterns: list[str]) -> PageFormulas:
    return PageFormulas(
        styles=f"{FOLDER}/styles/formulas.css" if patterns else "",
        script=f"{FOLDER}/formulas/static-page.js" if set(patterns).issuperset(_SCRIPTS) else "",
    )


def files_matching(patterns: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Yields the name and the content of each of these files."""
    for pattern in sorted(patterns):
        for path in sorted(settings.SITE_FOLDER.glob(pattern)):
            yield f"{FOLDER}/{path.relative_to(settings.SITE_FOLDER).as_posix()}", path.read_bytes()


def _needed_by(post: Mapping[str, Any]) -> tuple[str, ...]:
    html = post["content_html"]
    if find_formulas(post["title"]) or has_tex(html):
        return _STYLES + _FONT + _SCRIPTS
    if "<math" in html:
        return _STYLES + _FONT
    has_picture = any(PICTURE_MARK in picture or is_formula_picture("", picture) for picture in _PICTURE.findall(html))
    return _STYLES if has_picture else ()
