"""Reads an item's enclosures and Media RSS. feedparser would lose which title or rating belongs to which file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from aggregator.feeds.attachments import MediaFile
from aggregator.feeds.html.text import plain_title
from aggregator.feeds.xml.elements import text_of, text_or_html_of
from aggregator.feeds.xml.repairing import MAX_TITLE_SOURCE_LENGTH, MAX_VALUE_LENGTH, Element, children_of

_MAX_FILES = 100
_MAX_DEPTH = 2


@dataclass
class Media:
    files: list[MediaFile] = field(default_factory=list)
    thumbnails: list[MediaFile] = field(default_factory=list)
    caption: str = ""
    is_adult: bool = False


def read_media(children: Sequence[Element], prefixes: Mapping[str, str], depth: int = 0) -> Media:
    """Returns the media that an element's children describe.

    A file that is rated adult is left out, because the blog's own page hides it behind a click.
    """
    media = Media()
    for child in children:
        name, attributes, inner = child
        if name == "enclosure" or (name == "link" and attributes.get("rel", "").lower() == "enclosure"):
            media.files.append(_media_file(attributes))
        elif name in ("media:thumbnail", "itunes:image"):
            url_in_text = text_of(inner)[:MAX_VALUE_LENGTH]
            media.thumbnails.append(_media_file({"href": url_in_text} | attributes))
        elif name in ("media:content", "media:group", "image") and depth < _MAX_DEPTH:
            _add_container(media, child, prefixes, depth)
        elif name in ("media:rating", "media:adult") and text_of(inner).strip().lower() in ("adult", "true"):
            media.is_adult = True

    first_by_name = {child.name: child for child in reversed(children)}
    caption = first_by_name.get("media:description") or first_by_name.get("itunes:summary")
    if caption:
        media.caption = text_or_html_of(caption.inner, caption.attributes).strip()
    duration = first_by_name.get("itunes:duration")
    if duration and media.files and not media.files[0].duration:
        media.files[0] = replace(media.files[0], duration=text_of(duration.inner))
    media.files = media.files[:_MAX_FILES]
    media.thumbnails = media.thumbnails[:_MAX_FILES]
    return media


def _add_container(media: Media, container: Element, prefixes: Mapping[str, str], depth: int) -> None:
    """Adds to `media` what a `media:content`, a `media:group` or an `image` element describes."""
    children = children_of(container.inner, prefixes)
    nested = read_media(children, prefixes, depth + 1)
    media.caption = media.caption or nested.caption
    if nested.is_adult:
        return

    texts = {child.name: text_of(child.inner).strip()[:MAX_TITLE_SOURCE_LENGTH] for child in reversed(children)}
    title = plain_title(texts.get("media:title") or texts.get("media:description", ""))
    if container.name == "image":
        media.thumbnails.append(MediaFile(url=texts.get("url", "")))
    elif container.name == "media:content":
        media.files.append(replace(_media_file(container.attributes), title=title))
    elif nested.files:
        best = _best_of_group(nested.files)
        media.files.append(replace(best, title=best.title or title))
    media.thumbnails += nested.thumbnails


def _best_of_group(files: Sequence[MediaFile]) -> MediaFile:
    """Chooses among the versions of one thing: the first that is not an image, or else the widest image."""

    def rank(file: MediaFile) -> str:
        # Widths are compared as padded strings, since they need not be numbers. "z" sorts after every digit.
        return file.width.zfill(6) if file.media_type.startswith("image/") else "z"

    return max(files, key=rank)


def _media_file(attributes: Mapping[str, str]) -> MediaFile:
    return MediaFile(
        url=attributes.get("url") or attributes.get("href", ""),
        size=attributes.get("length") or attributes.get("filesize", ""),
        type=attributes.get("type", ""),
        medium=attributes.get("medium", ""),
        duration=attributes.get("duration", ""),
        title=attributes.get("title", ""),
        width=attributes.get("width", ""),
        height=attributes.get("height", ""),
    )
