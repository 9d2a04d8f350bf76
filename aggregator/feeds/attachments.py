"""The files that come with a post: audio, video, further pictures and the like."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NewType
from urllib.parse import urlsplit

from aggregator.core.text import clean_line, shorten
from aggregator.core.urls import web_url
from aggregator.feeds.html import images
from aggregator.feeds.html.tree import Node, attribute

MOST_ATTACHMENTS = 20
UNKNOWN_TYPE = "application/octet-stream"

_BY_ENDING = {
    "audio/mpeg": "mp3", "audio/mp4": "m4a m4b", "audio/aac": "aac", "audio/ogg": "ogg oga opus", "audio/flac": "flac",
    "audio/wav": "wav", "video/mp4": "mp4 m4v", "video/webm": "webm", "video/ogg": "ogv", "video/quicktime": "mov",
    "image/jpeg": "jpg jpeg", "image/png": "png", "image/gif": "gif", "image/webp": "webp", "image/avif": "avif",
    "application/pdf": "pdf", "application/x-shockwave-flash": "swf flv",
}  # fmt: skip
_TYPES = {ending: kind for kind, endings in _BY_ENDING.items() for ending in endings.split()}
_TYPE = re.compile(r"[a-z]{1,20}/[a-z0-9.+-]{1,80}")
_PLAYERS = ("text/html", "application/x-shockwave-flash")  # pages, not files
_DURATION = re.compile(r"(?:(?:([0-9]{1,3}):)?([0-9]{1,4}):)?([0-9]{1,7})(?:\.[0-9]*)?")
_SCALED = re.compile(r"-\d+x\d+(?=\.\w+\Z)")


Bytes = NewType("Bytes", int)  # more than a GraphQL Int may hold


@dataclass(frozen=True, slots=True, kw_only=True)
class File:
    """As a feed wrote it."""

    url: str
    type: str = ""
    medium: str = ""  # audio, video or image
    size: str = ""
    duration: str = ""
    title: str = ""
    width: str = ""
    height: str = ""

    @property
    def media_type(self) -> str:
        stated = self.type.partition(";")[0].strip().lower()
        by_ending = _TYPES.get(re.split("[?#]", self.url)[0].rpartition(".")[2].lower())
        # Platforms fall back on one of these two, or on WordPress's audio/mpeg, for a file that they could not look at.
        is_doubtful = stated in (UNKNOWN_TYPE, "text/html") or (stated == "audio/mpeg" and "image" in (by_ending or ""))
        if _TYPE.fullmatch(stated) and not (is_doubtful and (by_ending or self.medium)):
            return stated
        medium = self.medium or stated.partition("/")[0]
        if self.width and not medium and not re.search("/embed/|/v/", self.url):
            medium = "image"
        return by_ending or (f"{medium}/*" if medium in ("audio", "video", "image") else UNKNOWN_TYPE)

    @property
    def as_image(self) -> images.Image:
        # Some feeds write 0 for a size that they do not know.
        return {"src": self.url, "width": self.width.lstrip("0"), "height": self.height.lstrip("0")}


@dataclass(frozen=True, slots=True)
class Attachment:
    url: str
    type: str
    size: Bytes | None = None
    duration: int | None = None  # seconds
    title: str | None = None


def pictures_among(files: Sequence[File]) -> list[images.Image]:
    """The widest first."""
    pictures = [file for file in files if file.media_type.startswith("image/")]
    pictures.sort(key=lambda file: -(_number(file.width) or 0))
    return [file.as_image for file in pictures]


def files_played_in(body: Node) -> Iterator[File]:
    for player in body.css("audio,video"):
        source = player if attribute(player, "src") else player.css_first("source[src]")
        if source:
            url, kind = attribute(source, "src"), attribute(source, "type")
            yield File(url=url, type=kind, medium=player.tag or "", title=attribute(player, "title"))


def attachments_of(files: Iterable[File], base: str, shown: Iterable[str]) -> tuple[Attachment, ...]:
    """Each file once. A picture is left out if it is among those `shown` already, or is an avatar or the like."""
    seen = set(map(_picture_key, shown))
    kept: list[Attachment] = []
    for file in files:
        url, kind = web_url(file.url, base), file.media_type
        is_picture = kind.startswith("image/")
        key = _picture_key(url) if is_picture else re.sub(r"\?_=\d+\Z", "", url)  # WordPress numbers its players
        if (
            url
            and key not in seen
            and kind not in _PLAYERS
            and (not is_picture or images.is_picture(file.as_image, url))
        ):
            seen.add(key)
            title = shorten(clean_line(file.title), 300) or None
            size = _number(file.size)
            kept.append(Attachment(url, kind, Bytes(size) if size else None, _seconds(file.duration), title))
    return tuple(kept[:MOST_ATTACHMENTS])


def _picture_key(url: str) -> str:
    """The same for one picture at any size."""
    parts = urlsplit(web_url(url) or "")
    return _SCALED.sub("", parts.path) if parts.path.rpartition(".")[2].lower() in _TYPES else url


def _number(written: str) -> int | None:
    return int(written) or None if re.fullmatch(r"[0-9]{1,15}", written.strip()) else None


def _seconds(written: str) -> int | None:
    if not (parts := _DURATION.fullmatch(written.strip())):
        return None
    hours, minutes, seconds = (int(part or 0) for part in parts.groups())
    return hours * 3600 + minutes * 60 + seconds or None
