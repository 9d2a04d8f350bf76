"""Cleans one item of a feed. Each format's parser fills in a Draft, and `clean_draft` makes an Entry of it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from html import escape
from typing import Any

from aggregator.core.text import clean_line, shorten, without_emails
from aggregator.core.urls import web_url, without_tracking
from aggregator.feeds.attachments import Attachment, MediaFile, attachments_of, files_played_in, pictures_among
from aggregator.feeds.dates.parsing import has_no_time_of_day, read_date
from aggregator.feeds.html.content import Content, read_content
from aggregator.feeds.html.excerpts import ExcerptContext, opening_prose
from aggregator.feeds.html.formulas.excerpts import shorten_between_formulas
from aggregator.feeds.html.images import first_picture_url
from aggregator.feeds.html.lazy_images import source_url
from aggregator.feeds.html.sanitising import text_only
from aggregator.feeds.html.text import plain_text, plain_title
from aggregator.feeds.languages import language_of
from aggregator.feeds.reading_time import minutes_to_read
from aggregator.feeds.summaries import TextSource, judge_summary
from aggregator.feeds.tags import clean_tags
from aggregator.feeds.thumbnails import enlarged

# Raise this number whenever the same bytes would give another entry. Every feed is then read again at its next poll.
CLEANING_VERSION = 6

MAX_TITLE_LENGTH = 300
MAX_EXCERPT_LENGTH = 300
MAX_STAND_IN_TITLE_LENGTH = 80  # An item with no title has its opening words as one.
MAX_AUTHOR_LENGTH = 200
MAX_GUID_LENGTH = 2000
MAX_TAG_LENGTH = 100
MAX_HTML_LENGTH = 2_000_000
MAX_TAGS = 30
# Sanitising may make HTML this many times longer, plus this many characters.
MAX_GROWTH_FACTOR = 4
GROWTH_ALLOWANCE_LENGTH = 5000

_BASE64_DATA = re.compile(r"(?<=;base64,)[\w+/=]++")
# A WordPress feed of summaries shows nothing but this for a post that is behind a password.
_LOCKED_POST_TEXT = "There is no excerpt because this is a protected post."
_CODE_BLOCK = re.compile(r"<pre[\s>].*?(?:</pre>|\Z)", re.DOTALL)
_COUNT = re.compile(r"\s*+([0-9]{1,9})\s*+")  # Nine digits fit a database's integer.
_BYLINE_LABEL = re.compile(r"\A(?:(?:posted |written )?by:?|author:) (?=\S)", re.IGNORECASE)
_ONLY_ADDRESS = re.compile(r"https?://\S+")
_BLANK_LINE = re.compile(r"\n[ \t\r]*+\n")


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    """Holds one item as its feed wrote it, in a shape that is the same for every format. Nothing in it is safe yet."""

    guid: str
    links: Sequence[str]  # These may be the item's page. The best comes first.
    base: str  # The links are resolved against this address.
    content_base: str  # The content's addresses are resolved against this one, if the feed states it.
    title: str  # This is plain text.
    authors: Sequence[str]
    published: Sequence[str]  # The first of these that can be read is the date.
    updated: str
    content: str  # This is HTML.
    summary: str  # This is HTML.
    tags: Sequence[str]
    language: str  # This is empty unless the item states a language of its own.
    files: Sequence[MediaFile]  # The feed names these outside the content. They include pictures.
    thumbnails: Sequence[MediaFile] = ()  # These are often tiny, so the content's own pictures are preferred.
    is_adult: bool = False  # None of an adult item's pictures may illustrate it.
    is_caption: bool = False  # `content` only describes a video or an episode, which is the post.
    text_source: TextSource = TextSource.CONTENT  # This says which element `content` came from.
    comment_counts: Sequence[str] = ()  # The first of these that is a number is the count.
    comment_links: Sequence[str] = ()  # These may be the page of the item's comments. The best comes first.


@dataclass(frozen=True, slots=True)
class BlogDetails:
    """Holds what a feed says about its blog, as far as that helps to clean an item.

    These details are not part of an item's source hash, so a change in them does not have any item read again.
    """

    name: str
    site_url: str
    language: str


@dataclass(frozen=True, slots=True)
class Entry:
    """Holds one item of a feed, cleaned. A text that the item lacks is an empty string."""

    source_hash: int  # This hashes the item's source. Under one version of the rules, equal hashes mean equal entries.
    guid: str = ""  # This is as written, and is never resolved against the feed's address.
    url: str = ""
    title: str = ""
    author: str = ""
    published_at: datetime | None = None
    date_is_edit_time: bool = False  # The feed gave only `updated`, which moves with each edit.
    date_is_day: bool = False  # The feed gave no time, or midnight in its own zone.
    content_html: str = ""
    text: str = ""
    excerpt: str = ""
    language: str = ""  # This is empty if the text is too short to tell.
    tags: tuple[str, ...] = ()
    image_url: str = ""
    attachments: tuple[Attachment, ...] = ()
    is_locked: bool = False  # The post is behind a password, so the feed has a form in place of its text.
    is_sensitive: bool = False  # The post is rated adult or has a content warning, so nothing may be added to its card.
    is_summary: bool | None = None  # The blog has more than this. It is None if the feed does not show which.
    reading_minutes: int | None = None  # This is known only for a whole post.
    comments: int | None = None
    comments_url: str = ""

    def post_fields(self) -> dict[str, Any]:
        """Returns the values that are copied unchanged to the Post fields of the same names."""
        return {
            "url": self.url,
            "title": self.title,
            "author": self.author,
            "excerpt": self.excerpt,
            "image_url": self.image_url,
            "tags": list(self.tags),
            "attachments": [asdict(attachment) for attachment in self.attachments],
        }


def clean_draft(draft: Draft, source_hash: int, blog: BlogDetails) -> Entry | None:
    """Returns the entry for a draft, or None if the draft has no title, text, address or picture."""
    links = _valid_urls(draft.links, draft.base)
    url = links[0] if links else ""
    base = draft.content_base or url or draft.base
    title = clean_line(draft.title).strip("\u200b ")

    summary_html = _within_size_limit(draft.summary)
    html = _within_size_limit(draft.content) or summary_html
    footnote_seed = f"{url} {draft.guid} {title}" if url or draft.guid else html
    content = read_content(html, base, url, seed=footnote_seed)
    summary = read_content(summary_html, base) if summary_html and summary_html != html else None

    # Only a post with no title, such as one of Mastodon's, can have a content warning. Nothing else of it is shown.
    warning = "" if title else clean_line(content.fold_behind_warning())
    context = ExcerptContext(title, blog.name, blog.site_url, _post_urls(links, draft.guid), base)
    opening = warning or opening_prose(summary, content, context, MAX_EXCERPT_LENGTH)

    safe_html = _sanitised(content, base, source_length=len(html))
    own_text = plain_text(safe_html)
    text = own_text or shorten_between_formulas(opening, len(opening))
    image_url, attachments = ("", ()) if warning else _picture_and_attachments(draft, content, summary, base)
    url = url or _audio_or_video_url(attachments)
    if not (title or text or url or image_url):
        return None

    language = _language(draft, blog, title, safe_html, text)
    written_date, published_at = _first_readable_date(draft, languages=(language, blog.language))
    authors = distinct_names(author_name(author) for author in draft.authors)
    tags = distinct_names(shorten(tag, MAX_TAG_LENGTH) for tag in clean_tags(draft.tags))
    is_summary = judge_summary(safe_html, own_text, _text_source(draft, own_text), context)
    comment_urls = _valid_urls([*draft.comment_links, content.comments.link], base)
    return Entry(
        source_hash=source_hash,
        guid=clean_line(draft.guid)[:MAX_GUID_LENGTH],
        url=without_tracking(url),
        title=shorten(title, MAX_TITLE_LENGTH) or shorten_between_formulas(opening or text, MAX_STAND_IN_TITLE_LENGTH),
        author=shorten(", ".join(authors), MAX_AUTHOR_LENGTH),
        published_at=published_at,
        date_is_edit_time=published_at is not None and written_date not in draft.published,
        date_is_day=published_at is not None and has_no_time_of_day(written_date),
        content_html=safe_html,
        text=text,
        excerpt=shorten_between_formulas(opening, MAX_EXCERPT_LENGTH),
        language=language,
        tags=tuple(tags[:MAX_TAGS]),
        image_url=image_url,
        attachments=attachments,
        is_locked=content.asks_for_password or text == _LOCKED_POST_TEXT,
        is_sensitive=draft.is_adult or bool(warning),
        is_summary=is_summary,
        reading_minutes=minutes_to_read(text) if is_summary is False and not draft.is_caption else None,
        comments=_first_count([*draft.comment_counts, content.comments.number]),
        comments_url=without_tracking(comment_urls[0]) if comment_urls else "",
    )


def text_to_html(text: str) -> str:
    """Returns plain text as HTML, with a paragraph for each block between blank lines."""
    blocks = (block.strip() for block in _BLANK_LINE.split(escape(text, quote=False)))
    return "".join("<p>" + block.replace("\n", "<br>") + "</p>" for block in blocks if block)


def _valid_urls(written_urls: Iterable[str], base: str) -> list[str]:
    urls = (web_url(written, base) for written in written_urls)
    return [url for url in urls if url]


def _post_urls(links: list[str], guid: str) -> tuple[str, ...]:
    return tuple({url.partition("#")[0] for url in (*links, web_url(guid)) if url})


def _text_source(draft: Draft, text: str) -> TextSource:
    """Returns where the item's text came from. Content that only repeats the summary says no more than that does."""
    may_repeat = draft.text_source is TextSource.CONTENT and len(text) <= len(draft.summary)
    if may_repeat and draft.summary and plain_text(_within_size_limit(draft.summary)) == text:
        return TextSource.DESCRIPTION
    return draft.text_source


def _first_count(written_counts: Iterable[str]) -> int | None:
    counts = (_COUNT.fullmatch(written) for written in written_counts)
    return next((int(count[1]) for count in counts if count), None)


def _within_size_limit(html: str) -> str:
    """Cuts HTML to length, because cleaning takes twenty times the memory of its input.

    Inline images are dropped first, since they would not survive the cleaning anyway.
    """
    if len(html) <= MAX_HTML_LENGTH:
        return html
    return _BASE64_DATA.sub("", html)[:MAX_HTML_LENGTH]


def _sanitised(content: Content, base: str, source_length: int) -> str:
    """Returns safe HTML that is not out of proportion to its source.

    Sanitising can make HTML much longer, above all by completing relative links. So if the result is too long, those
    links are dropped, and if it is still too long, only the text is kept.
    """
    max_length = min(MAX_GROWTH_FACTOR * source_length + GROWTH_ALLOWANCE_LENGTH, MAX_HTML_LENGTH)
    html = content.safe_html(base)
    if len(html) > max_length:
        html = content.safe_html(base="")
    if len(html) > max_length:
        html = text_only(html)[:max_length]
    return html


def _picture_and_attachments(
    draft: Draft, content: Content, summary: Content | None, base: str
) -> tuple[str, tuple[Attachment, ...]]:
    if draft.is_adult:
        # A podcast may be rated adult only for its swearing, so audio is kept.
        audio = [file for file in draft.files if file.media_type.startswith("audio/")]
        return "", attachments_of(audio, base, shown_urls=())

    attached = [enlarged(file) for file in draft.files]
    candidates = pictures_among(attached) + content.pictures
    if summary:
        candidates += summary.pictures
    candidates += [enlarged(thumbnail).as_image for thumbnail in draft.thumbnails]
    image_url = first_picture_url(candidates, base)

    shown_urls = []
    if draft.files:
        shown_urls = [image_url, *(source_url(picture, base) for picture in content.pictures)]
    files = [*attached, *files_played_in(content.body)] if content.has_players else attached
    return image_url, attachments_of(files, base, shown_urls)


def _audio_or_video_url(attachments: Iterable[Attachment]) -> str:
    return next((attachment.url for attachment in attachments if attachment.type.startswith(("audio/", "video/"))), "")


def _language(draft: Draft, blog: BlogDetails, title: str, safe_html: str, text: str) -> str:
    if "<pre" in safe_html:
        text = plain_text(_CODE_BLOCK.sub(" ", safe_html))  # Code looks like English, whatever the post is in.
    detected = language_of(f"{title} {text}", draft.language or blog.language)
    if not detected and draft.language != blog.language:
        return draft.language  # It differs from the feed's, so someone chose it for this item.
    return detected


def _first_readable_date(draft: Draft, languages: Sequence[str]) -> tuple[str, datetime | None]:
    """Returns the item's date, both as it is written and parsed. The date of its last edit is the last resort."""
    for written in (*draft.published, draft.updated):
        if date := read_date(written, languages):
            return written, date
    return "", None


def author_name(author: str) -> str:
    """Returns an author's name alone. RSS asks for `email (Name)`, and the email address is not ours to publish."""
    name = without_emails(plain_title(author)).replace("()", "").strip()
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1].strip()
    return "" if _ONLY_ADDRESS.fullmatch(name) else _BYLINE_LABEL.sub("", name)


def distinct_names(names: Iterable[str]) -> list[str]:
    """Returns the names without empty ones or repeats. Of those that differ only in case, the first is kept."""
    first_spellings: dict[str, str] = {}
    for name in names:
        if name:
            first_spellings.setdefault(name.casefold(), name)
    return list(first_spellings.values())
