"""One item of a feed: as a draft, which each format's reader fills in, and cleaned into an entry."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from html import escape
from typing import Any

from aggregator.core.text import clean_line, shorten
from aggregator.core.urls import web_url, without_tracking
from aggregator.feeds.dates.reading import is_a_day, read_date
from aggregator.feeds.html.images import Image, first_picture, images_in
from aggregator.feeds.html.sanitising import sanitise
from aggregator.feeds.html.text import headline, plain_text
from aggregator.feeds.languages import language_of

# Raise it whenever the same bytes would give another entry. Every feed is then read again at its next poll.
RULES = 1

LONGEST_TITLE = 300
LONGEST_EXCERPT = 300
LONGEST_OPENING = 80
LONGEST_AUTHOR = 200
LONGEST_GUID = 2000
LONGEST_TAG = 100
LONGEST_HTML = 2_000_000
MOST_TAGS = 30
MOST_GROWTH, FREE_GROWTH = 4, 5000  # of HTML as it is cleaned: so many times, and so many characters

_EMAIL = re.compile(r"(?<![^\s(<])<?(?:mailto:)?[\w.+-]++@[\w-]++\.[\w.-]++>?")
_INLINE_FILE = re.compile(r"(?<=;base64,)[\w+/=]++")
_CODE = re.compile(r"<pre[\s>].*?(?:</pre>|\Z)", re.DOTALL)


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    guid: str
    links: Sequence[str]  # best first
    base: str  # for `links`
    content_base: str  # for the content, where the feed states one
    title: str  # plain text
    authors: Sequence[str]
    published: Sequence[str]
    updated: str
    content: str  # HTML
    summary: str  # HTML
    tags: Sequence[str]
    images: Sequence[Image]  # those that the feed names outside the content, best first
    thumbnails: Sequence[Image] = ()  # often tiny, so the content's own pictures come before them


@dataclass(frozen=True, slots=True)
class Entry:
    """One item of a feed, cleaned. A missing string is empty."""

    source_hash: int  # of the item as the feed wrote it: under the same rules, equal hashes give equal entries
    guid: str = ""  # as written, never resolved against the feed's address
    url: str = ""
    title: str = ""
    author: str = ""
    published_at: datetime | None = None
    date_is_edit_time: bool = False  # the feed gave only `updated`, which moves with each edit
    date_is_day: bool = False  # the feed gave no time, or midnight in its own zone
    content_html: str = ""
    text: str = ""
    excerpt: str = ""
    language: str = ""  # empty where the text is too short to tell
    tags: tuple[str, ...] = ()
    image_url: str = ""

    def post_fields(self) -> dict[str, Any]:
        """What a post takes as it is, under the same names."""
        return {
            "url": self.url,
            "title": self.title,
            "author": self.author,
            "excerpt": self.excerpt,
            "image_url": self.image_url,
            "tags": list(self.tags),
        }


def clean(draft: Draft, source_hash: int) -> Entry | None:
    """None for an item with nothing in it."""
    url = next(filter(None, (web_url(link, draft.base) for link in draft.links)), "")
    base = draft.content_base or url or draft.base
    summary_html = _bounded(draft.summary)
    html = _bounded(draft.content) or summary_html
    text = plain_text(html)
    summary = plain_text(summary_html) if summary_html != html else ""
    text = text or summary
    title = clean_line(draft.title).strip("\u200b ")
    sources = (draft.images, images_in(html), images_in(summary_html), draft.thumbnails)
    image_url = first_picture((image for source in sources for image in source), base)
    if not (title or text or url or image_url):
        return None
    dates = ((written, read_date(written)) for written in (*draft.published, draft.updated))
    written, date = next((pair for pair in dates if pair[1]), ("", None))
    prose = plain_text(_CODE.sub(" ", html)) if "<pre" in html else text
    return Entry(
        source_hash=source_hash,
        guid=clean_line(draft.guid)[:LONGEST_GUID],
        url=without_tracking(url),
        title=shorten(title, LONGEST_TITLE) or shorten(text, LONGEST_OPENING),
        author=shorten(", ".join(_distinct(map(_name, draft.authors))), LONGEST_AUTHOR),
        published_at=date,
        date_is_edit_time=bool(date) and written not in draft.published,
        date_is_day=bool(date) and is_a_day(written),
        content_html=_stored(html, base, text),
        text=text,
        excerpt=shorten(summary or text, LONGEST_EXCERPT),
        language=language_of(f"{title} {prose}"),
        tags=tuple(_distinct(shorten(headline(tag), LONGEST_TAG) for tag in draft.tags)[:MOST_TAGS]),
        image_url=image_url,
    )


def paragraphs(text: str) -> str:
    """Plain text as HTML."""
    blocks = (block.strip() for block in re.split(r"\n[ \t\r]*+\n", escape(text, quote=False)))
    return "".join("<p>" + block.replace("\n", "<br>") + "</p>" for block in blocks if block)


def _bounded(html: str) -> str:
    """Cleaning takes twenty times the memory of its input. Inline images, which never survive it, go first."""
    return html if len(html) <= LONGEST_HTML else _INLINE_FILE.sub("", html)[:LONGEST_HTML]


def _stored(html: str, base: str, text: str) -> str:
    """Cleaning can make much of little, above all where it completes relative links, so those are the first to go."""
    most = min(MOST_GROWTH * len(html) + FREE_GROWTH, LONGEST_HTML)
    for links_base in (base, ""):
        if len(cleaned := sanitise(html, links_base)) <= most:
            return cleaned
    return escape(text, quote=False)[:LONGEST_HTML]


def _name(author: str) -> str:
    """RSS asks for `address (Name)`, and the address is not ours to publish."""
    name = _EMAIL.sub("", headline(author)).replace("()", "").strip()
    return name[1:-1].strip() if name.startswith("(") and name.endswith(")") else name


def _distinct(names: Iterable[str]) -> list[str]:
    first_spellings: dict[str, str] = {}
    for name in filter(None, names):
        first_spellings.setdefault(name.casefold(), name)
    return list(first_spellings.values())
