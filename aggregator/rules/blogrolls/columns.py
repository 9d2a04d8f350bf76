"""The usual names of a list's columns, and what each one's values may be."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from aggregator.core.errors import Invalid
from aggregator.core.text import clean_line, shorten, without_emails
from aggregator.core.urls import typed_address, web_url
from aggregator.feeds.languages import primary_tag
from aggregator.feeds.topic_filters import RULES, checked_rule
from aggregator.rules.blogrolls.results import Fault, ListedBlog, Record, Skipped, Unused

FEED = "feedurl feed xmlurl rss rssfeed rssurl rsslink atom atomfeed atomurl feeduri feedlink feedaddress blogrss"
SITE = "url uri address siteurl htmlurl link website site homepage home web weburl blogurl blog"
INHERITED = ("filter", "exclude", "onlytags", "excerptonly", "include", "includes", "excludes")  # from a list's top

_YES, _NO = "true yes y on 1 x active enabled", "false no n off 0 inactive disabled paused"
_PICTURE_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|avif|ico|bmp)\Z", re.IGNORECASE)
_NOT_UTF8 = "Some of its text is not UTF-8. Save the file as UTF-8."


@lru_cache(maxsize=1000)
def plain_name(column: str) -> str:
    """`RSS feed`, `rss_feed` and `rssFeed` are one."""
    return re.sub(r"[\W_]", "", column.lower())


def names_an_address(column: str) -> bool:
    return plain_name(column) in _ADDRESSES


def read_record(
    record: Record, faces_url: str = "", has_bad_bytes: bool = False
) -> Iterator[ListedBlog | Skipped | Unused]:
    """Where the file has bytes that could not be decoded, U+FFFD marks them. Otherwise it is a character like any."""
    given = {plain_name(name): (name, it) for name, it in record.columns.items() if not _is_empty(it)}
    fields: dict[str, Any] = {}
    objections: dict[str, str] = {}
    address = given.pop(next((name for name in _ADDRESSES if name in given), ""), ("", ""))[1]
    failure = None
    for column in sorted(given.keys() & _READERS.keys(), key=list(_READERS).index):
        field, read = _READERS[column]
        if field in fields:
            continue
        try:
            value = given[column][1]
            if has_bad_bytes and "\ufffd" in str(value):
                raise ValueError("not UTF-8: save the file as UTF-8")
            fields[field] = _picture(value, faces_url) if field == "image_url" else read(value)
            del given[column]
        except (ValueError, Invalid) as error:
            objections[column] = getattr(error, "reason", str(error))
            if field in RULES:  # without its filter, the blog would bring all that it writes
                failure = f"The {field} of {_quoted(address)} is refused: {objections[column]}", Fault.LIST
    try:
        if has_bad_bytes and "\ufffd" in str(address):
            raise ValueError(_NOT_UTF8)
        fields["feed_url"] = _feed_address(address, is_named="name" in fields)
    except ValueError as error:
        failure = f"{_quoted(address or fields.get('name', ''))}: {error}", Fault.ENTRY
    if fields.get("url") == fields.get("feed_url"):  # as readers write it where they know no other
        fields.pop("url", None)
    blog = ListedBlog(**{"feed_url": "", **fields})
    if failure:
        yield Skipped(record.where, *failure, blog)
        return
    yield blog
    for column, (name, _) in given.items():
        yield Unused(f"{name} ({objections[column]})" if column in objections else name)


def _is_empty(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], {}, ())


def _quoted(value: Any) -> str:
    return f"“{shorten(clean_line(str(value)), 100)}”"


def _line(value: Any) -> str:
    if not isinstance(value, str | int | float) or isinstance(value, bool):
        raise ValueError("not a line of text")
    if isinstance(value, float) and value.is_integer():  # as data frames write a column of ids with a gap in it
        value = int(value)
    return clean_line(str(value))


def _text(longest: int, value: Any) -> str:
    line = _line(value)[:10_000]
    if (rest := without_emails(line)) != line and not (rest := clean_line(rest.replace("()", ""))):
        raise ValueError("an email address, which is never stored")
    return shorten(rest, longest)


def _feed_address(value: Any, is_named: bool) -> str:
    if not value:
        raise ValueError("It has no feed address.")
    if not isinstance(value, str):
        raise ValueError("Give each feed an entry of its own, with one address.")
    # A space in a line of text means prose, but in the path of a named blog's full address it is only unescaped.
    return typed_address((is_named and web_url(value)) or value)


def _site_address(value: Any) -> str:
    with suppress(ValueError):
        return web_url(_line(value)) or typed_address(_line(value))
    raise ValueError("not a web address")


def _picture(value: Any, faces_url: str = "") -> str:
    if url := web_url(line := _line(value)):
        return url
    if _PICTURE_FILE.search(line) and (url := web_url(line, faces_url)):
        return url
    is_file = _PICTURE_FILE.search(line) and not faces_url
    raise ValueError("a file's name: set BLOGWIRE_FACES_URL to its folder" if is_file else "not a picture's address")


def _language(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("main") or value.get("default")
    if code := primary_tag(_line(value[0] if isinstance(value, list) and len(value) == 1 else value)):
        return code
    raise ValueError("not a language's code")


def _language_as_location(value: Any) -> str:
    """Pluto has no column for a language, so its planets borrow this one. UK and DE are countries."""
    if re.fullmatch(r"[a-z]{2}(?:[_-]\w{2,4})?", _line(value)):
        return _language(value)
    raise ValueError("a place, not a language's code")


def _many(value: Any) -> Iterable[str]:
    return map(_line, value if isinstance(value, list | tuple) else re.split("[,;|，；、\n]", str(value)))


def _groups(value: Any) -> tuple[str, ...]:
    if isinstance(value, dict):
        raise ValueError("not a list of names")
    return tuple(dict.fromkeys(filter(None, (shorten(without_emails(it).strip(), 200) for it in _many(value)))))


def _only_tags(value: Any) -> tuple[str, ...]:
    return tuple(checked_rule("only_tags", _many(value) if isinstance(value, list | tuple) else [str(value)]))


def _patterns(name: str, value: Any) -> str:
    lines = value if isinstance(value, list) else [value]
    if not all(type(line) in (str, int) for line in lines):
        raise ValueError("Give a regular expression, or a list of them.")
    return checked_rule(name, "\n".join(map(str, lines)))


def _terms(name: str, value: Any) -> str:
    """Pluto's: any of them, in any case."""
    terms = value if isinstance(value, list) else re.split(r"\s*[,|]\s*", _line(value))
    return _patterns(name, "(?i)" + "|".join(filter(None, map(_line, terms))))


def _is_on(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in (*_YES.split(), *_NO.split()):
        raise ValueError("neither yes nor no")
    return word in _YES.split()


def _is_off(value: Any) -> bool:
    return not _is_on(value)


def _is_set(value: Any) -> bool:
    """Of a column that is named for being off, under which `disabled` means yes and `active` no."""
    return _is_on(value) != (str(value).strip().lower() in ("active", "enabled", "inactive", "disabled", "paused"))


_ADDRESSES = dict.fromkeys(f"{FEED} {SITE}".split())
# Of two columns for one field, the earlier is used.
_TABLE: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("url", SITE, _site_address),
    ("name", "name title blogname blogtitle displayname text introduction author owner", partial(_text, 300)),
    ("description", "description summary subtitle about", partial(_text, 2000)),
    ("image_url", "imageurl face avatar avatarurl hackergotchi image logo icon photo picture", _picture),
    ("handle", "handle nick nickname ircnick irc username twitter github mastodon", partial(_text, 100)),
    ("key", "key id slug shortname", partial(_text, 200)),
    ("language", "language lang locale languages", _language),
    ("language", "location", _language_as_location),
    ("groups", "groups group tags tag categories category folder labels topics", _groups),
    ("paused", "paused disabled inactive iscomment", _is_set),
    ("paused", "active isactive enabled status", _is_off),
    ("filter", "filter", partial(_patterns, "filter")),
    ("filter", "includes include", partial(_terms, "filter")),
    ("exclude", "exclude", partial(_patterns, "exclude")),
    ("exclude", "excludes", partial(_terms, "exclude")),
    ("only_tags", "onlytags", _only_tags),
    ("excerpt_only", "excerptonly", _is_on),
]
_READERS = {column: (field, read) for field, columns, read in _TABLE for column in columns.split()}
