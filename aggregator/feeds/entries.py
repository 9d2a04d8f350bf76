"""One item of a feed: as a draft, which each format's reader fills in, and cleaned into an entry."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from html import escape
from typing import Any

from aggregator.core.text import clean_line, shorten, without_emails
from aggregator.core.urls import web_url, without_tracking
from aggregator.feeds.attachments import Attachment, File, attachments_of, files_played_in, pictures_among
from aggregator.feeds.dates.parsing import is_a_day, read_date
from aggregator.feeds.html.content import Content, read_content
from aggregator.feeds.html.excerpts import About, opening
from aggregator.feeds.html.images import first_picture, source
from aggregator.feeds.html.sanitising import text_only
from aggregator.feeds.html.text import headline, plain_text
from aggregator.feeds.languages import language_of

# Raise it whenever the same bytes would give another entry. Every feed is then read again at its next poll.
RULES = 3

LONGEST_TITLE = 300
LONGEST_EXCERPT = 300
LONGEST_OPENING = 80
LONGEST_AUTHOR = 200
LONGEST_GUID = 2000
LONGEST_TAG = 100
LONGEST_HTML = 2_000_000
MOST_TAGS = 30
MOST_GROWTH, FREE_GROWTH = 4, 5000  # of HTML as it is cleaned: so many times, and so many characters

_INLINE_FILE = re.compile(r"(?<=;base64,)[\w+/=]++")
_LOCKED = "There is no excerpt because this is a protected post."  # all that a feed of summaries shows of one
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
    language: str  # where the item states its own
    files: Sequence[File]  # those that the feed names outside the content, pictures too
    thumbnails: Sequence[File] = ()  # often tiny, so the content's own pictures come before them
    is_adult: bool = False  # so none of its pictures may stand for it


@dataclass(frozen=True, slots=True)
class FeedContext:
    """What a feed says of its blog, as far as that helps to read an item. A change in it has no item read again."""

    name: str
    site_url: str
    language: str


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
    attachments: tuple[Attachment, ...] = ()
    is_locked: bool = False  # behind a password, so the feed has a form in place of its text

    def post_fields(self) -> dict[str, Any]:
        """What a post takes as it is, under the same names."""
        return {
            "url": self.url,
            "title": self.title,
            "author": self.author,
            "excerpt": self.excerpt,
            "image_url": self.image_url,
            "tags": list(self.tags),
            "attachments": [asdict(attachment) for attachment in self.attachments],
        }


def clean(draft: Draft, source_hash: int, channel: FeedContext) -> Entry | None:
    """None for an item with nothing in it."""
    links = [url for link in draft.links if (url := web_url(link, draft.base))]
    url = next(iter(links), "")
    base = draft.content_base or url or draft.base
    title = clean_line(draft.title).strip("\u200b ")
    summary_html = _bounded(draft.summary)
    html = _bounded(draft.content) or summary_html
    content = read_content(html, base, url, seed=f"{url} {draft.guid} {title}" if url or draft.guid else html)
    summary = read_content(summary_html, base) if summary_html and summary_html != html else None
    warning = "" if title else clean_line(content.fold_behind_warning())

    addresses = tuple({link.partition("#")[0] for link in (*links, web_url(draft.guid)) if link})
    about = About(title, channel.name, channel.site_url, addresses, base)
    prose = warning or opening(summary, content, about, LONGEST_EXCERPT)
    safe_html = _safe(content, base, most=min(MOST_GROWTH * len(html) + FREE_GROWTH, LONGEST_HTML))
    text = plain_text(safe_html) or prose
    image_url, attachments = _pictures_and_files(draft, content, summary, base, is_veiled=bool(warning))
    url = url or next((it.url for it in attachments if it.type.startswith(("audio/", "video/"))), "")
    if not (title or text or url or image_url):
        return None

    without_code = plain_text(_CODE.sub(" ", safe_html)) if "<pre" in safe_html else text
    language = language_of(f"{title} {without_code}", draft.language or channel.language)
    if not language and draft.language != channel.language:  # so someone chose it for this item
        language = draft.language
    dates = (
        (written, read_date(written, (language, channel.language))) for written in (*draft.published, draft.updated)
    )
    written, date = next((pair for pair in dates if pair[1]), ("", None))
    return Entry(
        source_hash=source_hash,
        guid=clean_line(draft.guid)[:LONGEST_GUID],
        url=without_tracking(url),
        title=shorten(title, LONGEST_TITLE) or shorten(prose or text, LONGEST_OPENING),
        author=shorten(", ".join(_distinct(map(_name, draft.authors))), LONGEST_AUTHOR),
        published_at=date,
        date_is_edit_time=bool(date) and written not in draft.published,
        date_is_day=bool(date) and is_a_day(written),
        content_html=safe_html,
        text=text,
        excerpt=shorten(prose, LONGEST_EXCERPT),
        language=language,
        tags=tuple(_distinct(shorten(headline(tag), LONGEST_TAG) for tag in draft.tags)[:MOST_TAGS]),
        image_url=image_url,
        attachments=attachments,
        is_locked=content.asks_for_password or text == _LOCKED,
    )


def _pictures_and_files(
    draft: Draft, content: Content, summary: Content | None, base: str, is_veiled: bool
) -> tuple[str, tuple[Attachment, ...]]:
    if is_veiled:
        return "", ()
    if draft.is_adult:  # as a podcast may be, for its language
        return "", attachments_of((it for it in draft.files if it.media_type.startswith("audio/")), base, ())
    inline = content.pictures + (summary.pictures if summary else [])
    image_url = first_picture([*pictures_among(draft.files), *inline, *(it.as_image for it in draft.thumbnails)], base)
    files = [*draft.files, *files_played_in(content.body)]
    shown = [image_url, *(source(picture, base) for picture in content.pictures)] if draft.files else []
    return image_url, attachments_of(files, base, shown)


def _safe(content: Content, base: str, most: int) -> str:
    """Cleaning can make much of little, above all where it completes relative links, so those are the first to go."""
    for links_base in (base, ""):
        if len(cleaned := content.safe_html(links_base)) <= most:
            return cleaned
    return text_only(cleaned)[:most]


def paragraphs(text: str) -> str:
    """Plain text as HTML."""
    blocks = (block.strip() for block in re.split(r"\n[ \t\r]*+\n", escape(text, quote=False)))
    return "".join("<p>" + block.replace("\n", "<br>") + "</p>" for block in blocks if block)


def _bounded(html: str) -> str:
    """Cleaning takes twenty times the memory of its input. Inline images, which never survive it, go first."""
    return html if len(html) <= LONGEST_HTML else _INLINE_FILE.sub("", html)[:LONGEST_HTML]


def _name(author: str) -> str:
    """RSS asks for `address (Name)`, and the address is not ours to publish."""
    name = without_emails(headline(author)).replace("()", "").strip()
    return name[1:-1].strip() if name.startswith("(") and name.endswith(")") else name


def _distinct(names: Iterable[str]) -> list[str]:
    first_spellings: dict[str, str] = {}
    for name in filter(None, names):
        first_spellings.setdefault(name.casefold(), name)
    return list(first_spellings.values())
