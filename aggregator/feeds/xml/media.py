"""An item's enclosures and Media RSS. feedparser would lose which title or rating belongs to which file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from aggregator.feeds.attachments import File
from aggregator.feeds.html.text import headline
from aggregator.feeds.xml.elements import prose, text_of
from aggregator.feeds.xml.repairing import Child, children_of

MOST_FILES = 100
DEEPEST = 2


@dataclass
class Media:
    files: list[File] = field(default_factory=list)
    thumbnails: list[File] = field(default_factory=list)
    caption: str = ""
    is_adult: bool = False


def read_media(children: Sequence[Child], prefixes: Mapping[str, str], depth: int = 0) -> Media:
    """A file that is rated adult is left out: the blog's own page hides it behind a click."""
    media, texts = Media(), {child.name: child for child in reversed(children)}
    for name, found, inner in children:
        if name == "enclosure" or (name == "link" and found.get("rel", "").lower() == "enclosure"):
            media.files.append(_file(found))
        elif name in ("media:thumbnail", "itunes:image"):
            media.thumbnails.append(_file({"href": text_of(inner)[:2001]} | found))
        elif name in ("media:content", "media:group", "image") and depth < DEEPEST:
            inside = children_of(inner, prefixes)
            nested = read_media(inside, prefixes, depth + 1)
            media.caption = media.caption or nested.caption
            if not nested.is_adult:
                _add(media, name, found, inside, nested)
        elif name in ("media:rating", "media:adult"):
            media.is_adult = media.is_adult or text_of(inner).strip().lower() in ("adult", "true")
    if caption := next((texts[name] for name in ("media:description", "itunes:summary") if name in texts), None):
        media.caption = prose(caption.inner, caption.attributes).strip()
    if "itunes:duration" in texts and media.files and not media.files[0].duration:
        media.files[0] = replace(media.files[0], duration=text_of(texts["itunes:duration"].inner))
    return replace(media, files=media.files[:MOST_FILES], thumbnails=media.thumbnails[:MOST_FILES])


def _add(media: Media, name: str, found: dict[str, str], inside: Sequence[Child], nested: Media) -> None:
    texts = {child.name: text_of(child.inner).strip()[:10_000] for child in reversed(inside)}
    title = headline(texts.get("media:title") or texts.get("media:description", ""))
    if name == "image":
        media.thumbnails.append(File(url=texts.get("url", "")))
    elif name == "media:content":
        media.files.append(replace(_file(found), title=title))
    elif nested.files:  # a group holds one thing in several forms
        best = max(nested.files, key=lambda file: file.width.zfill(6) if file.media_type.startswith("image/") else "z")
        media.files.append(replace(best, title=best.title or title))
    media.thumbnails += nested.thumbnails


def _file(found: Mapping[str, str]) -> File:
    return File(
        url=found.get("url") or found.get("href", ""),
        size=found.get("length") or found.get("filesize", ""),
        **{name: found.get(name, "") for name in ("type", "medium", "duration", "title", "width", "height")},
    )
