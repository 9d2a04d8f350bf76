"""Converts the value in one column of a list into the value of a blog's field.

Each converter raises ValueError or Invalid, with a reason that is shown to whoever supplied the list.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from aggregator.core.text import clean_line, shorten, without_emails
from aggregator.core.urls import typed_address, web_url
from aggregator.feeds.languages import primary_tag
from aggregator.feeds.topic_filters import checked_rule

_MAX_SOURCE_LENGTH = 10_000
_MAX_GROUP_NAME_LENGTH = 200
_YES_WORDS = {"true", "yes", "y", "on", "1", "x"}
_NO_WORDS = {"false", "no", "n", "off", "0"}
_ACTIVE_WORDS = {"active", "enabled"}
_INACTIVE_WORDS = {"inactive", "disabled", "paused"}
_PICTURE_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|avif|ico|bmp)\Z", re.IGNORECASE)
_LOWER_CASE_LANGUAGE_CODE = re.compile(r"[a-z]{2}(?:[_-]\w{2,4})?")
_LIST_SEPARATOR = re.compile("[,;|，；、\n]")
_TERM_SEPARATOR = re.compile(r"\s*[,|]\s*")


def to_text(value: Any, max_length: int) -> str:
    """Returns a line of text without any email address, since those are never stored."""
    line = _to_line(value)[:_MAX_SOURCE_LENGTH]
    text = without_emails(line)
    if text != line:
        text = clean_line(text.replace("()", ""))
        if not text:
            raise ValueError("an email address, which is never stored")
    return shorten(text, max_length)


def to_feed_url(value: Any, blog_has_name: bool) -> str:
    if not value:
        raise ValueError("It has no feed address.")
    if not isinstance(value, str):
        raise ValueError("Give each feed an entry of its own, with one address.")
    # A space in a line of text means prose, but in the path of a named blog's full address it is only unescaped.
    if blog_has_name:
        value = web_url(value) or value
    return typed_address(value)


def to_site_url(value: Any) -> str:
    with suppress(ValueError):
        line = _to_line(value)
        return web_url(line) or typed_address(line)
    raise ValueError("not a web address")


def to_picture_url(value: Any, faces_url: str = "") -> str:
    """Returns a picture's address. A bare file name is looked for in the folder at `faces_url`."""
    line = _to_line(value)
    if url := web_url(line):
        return url
    if _PICTURE_FILE.search(line):
        if url := web_url(line, faces_url):
            return url
        if not faces_url:
            raise ValueError("a file's name: set BLOGWIRE_FACES_URL to its folder")
    raise ValueError("not a picture's address")


def to_language(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("main") or value.get("default")
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if code := primary_tag(_to_line(value)):
        return code
    raise ValueError("not a language's code")


def location_to_language(value: Any) -> str:
    """Reads a language from `location`, which Pluto's planets borrow because Pluto has no column for one.

    A code in capitals, such as UK or DE, is a country.
    """
    if _LOWER_CASE_LANGUAGE_CODE.fullmatch(_to_line(value)):
        return to_language(value)
    raise ValueError("a place, not a language's code")


def to_groups(value: Any) -> tuple[str, ...]:
    if isinstance(value, dict):
        raise ValueError("not a list of names")
    written_names = value if isinstance(value, list | tuple) else _LIST_SEPARATOR.split(str(value))
    names = [shorten(without_emails(_to_line(name)).strip(), _MAX_GROUP_NAME_LENGTH) for name in written_names]
    return tuple(dict.fromkeys(name for name in names if name))


def to_only_tags(value: Any) -> tuple[str, ...]:
    tags: Iterable[str] = map(_to_line, value) if isinstance(value, list | tuple) else [str(value)]
    return tuple(checked_rule("only_tags", tags))


def to_patterns(value: Any, rule: str) -> str:
    """Returns a `filter` or an `exclude` rule, given one regular expression or a list of them."""
    patterns = value if isinstance(value, list) else [value]
    if not all(type(pattern) in (str, int) for pattern in patterns):
        raise ValueError("Give a regular expression, or a list of them.")
    return checked_rule(rule, "\n".join(map(str, patterns)))


def terms_to_pattern(value: Any, rule: str) -> str:
    """Returns a rule for Pluto's `includes` or `excludes`, which match any of their terms, in any case."""
    written_terms = value if isinstance(value, list) else _TERM_SEPARATOR.split(_to_line(value))
    terms = [_to_line(term) for term in written_terms]
    return to_patterns("(?i)" + "|".join(term for term in terms if term), rule)


def to_bool(value: Any) -> bool:
    word = _to_word(value)
    if word in _YES_WORDS or word in _ACTIVE_WORDS:
        return True
    if word in _NO_WORDS or word in _INACTIVE_WORDS:
        return False
    raise ValueError("neither yes nor no")


def active_to_paused(value: Any) -> bool:
    """Returns whether a blog is paused, given its value in a column such as `active` or `status`."""
    return not to_bool(value)


def to_paused(value: Any) -> bool:
    """Returns whether a blog is paused, given its value in a column such as `paused`, where "disabled" means yes."""
    if _to_word(value) in _ACTIVE_WORDS | _INACTIVE_WORDS:
        return active_to_paused(value)
    return to_bool(value)


def _to_word(value: Any) -> str:
    return str(value).strip().lower()


def _to_line(value: Any) -> str:
    if not isinstance(value, str | int | float) or isinstance(value, bool):
        raise ValueError("not a line of text")
    if isinstance(value, float) and value.is_integer():  # Data frames write a column of ids with a gap in it as floats.
        value = int(value)
    return clean_line(str(value))
