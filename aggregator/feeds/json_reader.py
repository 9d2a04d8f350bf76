"""JSON Feed, versions 1 and 1.1."""

import json
import re
from contextlib import suppress
from typing import Any

from aggregator.core.text import shorten
from aggregator.core.urls import web_url, without_tracking
from aggregator.feeds.attachments import File
from aggregator.feeds.entries import LONGEST_TITLE, Draft, paragraphs
from aggregator.feeds.html.text import headline
from aggregator.feeds.languages import primary_tag
from aggregator.feeds.results import Feed, FeedError, SplitFeed
from aggregator.feeds.xml.splitting import MOST_ITEMS

Fields = dict[str, Any]

# Numbers stay as written, as those of XML are. Control characters are dropped later.
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)
_ITEMS = re.compile(r'"items"\s*+:\s*+\[\s*+')
_END = re.compile(r"[\s,]*+\].*\}\s*+\Z", re.DOTALL)
_COMMA = re.compile(r"\s*+,?\s*+")


def read_json(text: str, url: str) -> SplitFeed:
    try:
        head, items, cut_off = _split(text)
    except RecursionError:
        raise FeedError("The feed's JSON is nested too deeply to read.") from None
    site_url = without_tracking(web_url(_string(head, "home_page_url"), url))
    hubs = (_string(hub, "url") for hub in _objects(head, "hubs") if _string(hub, "type").lower() != "rsscloud")
    feed = Feed(
        title=shorten(headline(_string(head, "title")), LONGEST_TITLE),
        description=headline(_string(head, "description")),
        site_url=site_url,
        icon_url=web_url(_string(head, "icon") or _string(head, "favicon"), url),
        language=primary_tag(_string(head, "language")),
        self_url=web_url(_string(head, "feed_url"), url),
        hub_url=web_url(next(hubs, ""), url),
        next_url=web_url(_string(head, "next_url"), url),
        cut_off=cut_off,
    )
    base, authors = site_url or url, _authors(head)
    return SplitFeed(
        feed=feed,
        items=items,
        context=repr((base, authors)),
        drafts=lambda some: [_draft(item, base, authors) for item in some],
    )


def _split(text: str) -> tuple[Fields, list[str], bool]:
    """The feed's own fields, the source of each whole item, and whether the document ends early."""
    try:
        head, _ = _DECODER.raw_decode(text)
        cut_off = False
    except ValueError:
        head, cut_off = _whole_part(text)
    items = head.get("items")
    if "jsonfeed.org" not in _string(head, "version") and not (isinstance(items, list) and "title" in head):
        raise FeedError("This is JSON, but not a JSON Feed.")
    items = items if isinstance(items, list) else []
    if len(items) > MOST_ITEMS:
        raise FeedError(f"The feed holds more than {MOST_ITEMS:,} items.")
    return head, [json.dumps(item) for item in items if isinstance(item, dict)], cut_off


def _whole_part(text: str) -> tuple[Fields, bool]:
    """All up to the first broken item, and whether anything worse than a stray comma follows."""
    broken = FeedError("The feed's JSON is broken.")
    if not (start := _ITEMS.search(text)):
        raise broken
    try:
        head: Fields = _DECODER.decode(text[: start.end()] + "]}")
    except ValueError:
        raise broken from None
    head["items"] = []
    position = start.end()
    with suppress(ValueError):
        while comma := _COMMA.match(text, position):
            item, position = _DECODER.raw_decode(text, comma.end())
            head["items"].append(item)
    return head, not _END.match(text, position)


def _draft(source: str, base: str, feed_authors: list[str]) -> Draft:
    item = _DECODER.decode(source)
    guid = _string(item, "id")
    tags = item.get("tags")
    pictures = [File(url=url, medium="image") for name in ("image", "banner_image") if (url := _string(item, name))]
    return Draft(
        guid=guid,
        links=[_string(item, "url"), web_url(guid), _string(item, "external_url")],
        base=base,
        content_base="",
        title=headline(_string(item, "title")),
        authors=_authors(item) or feed_authors,
        published=[_string(item, "date_published")],
        updated=_string(item, "date_modified"),
        content=_string(item, "content_html") or paragraphs(_string(item, "content_text")),
        summary=paragraphs(headline(_string(item, "summary"))),
        tags=[tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else [],
        language=primary_tag(_string(item, "language")),
        files=[*pictures[:1], *map(_file, _objects(item, "attachments"))],
    )


def _file(attached: Fields) -> File:
    return File(
        url=_string(attached, "url"),
        type=_string(attached, "mime_type"),
        size=_string(attached, "size_in_bytes"),
        duration=_string(attached, "duration_in_seconds"),
        title=headline(_string(attached, "title")),
    )


def _authors(fields: Fields) -> list[str]:
    names = [_string(author, "name") for author in _objects(fields, "authors") or _objects(fields, "author")]
    return [name[:300] for name in names or [_string(fields, "author")] if name]


def _string(fields: Fields, name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def _objects(fields: Fields, name: str) -> list[Fields]:
    """A list of objects, which feeds also write as one object alone."""
    value = fields.get(name)
    return [each for each in (value[:100] if isinstance(value, list) else [value]) if isinstance(each, dict)]
