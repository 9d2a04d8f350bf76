"""The snapshot's file, which is stored in parts and joined as it is sent.

A part holds the lines for one range of ids, as deflate blocks that refer to nothing before them. So any parts join
into one gzip member. Several members would be simpler, but a browser reads only the first.
"""

import errno
import io
import secrets
import struct
import time
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from django.core.files import File
from django.core.files.storage import default_storage
from zlib_ng import zlib_ng

from aggregator.core import files
from aggregator.outputs.sync.following import public_rows
from aggregator.queries.listings import posts
from aggregator.queries.listings.public_fields import Json, blog_json, post_json, to_json

FOLDER = "snapshots"
IDS = 250  # in a part
IN_MEMORY, CHUNK = 1_000_000, 64 * 1024
GZIP_HEADER, LAST_BLOCK = b"\x1f\x8b\x08\0\0\0\0\0\0\xff", b"\x03\0"


class Part(NamedTuple):
    kind: str
    place: int  # its ids, divided by `IDS`
    name: str
    size: int  # of the file
    length: int  # of its lines
    crc: int
    made_at: int


def write(kind: str, place: int, origin: str) -> Part | None:
    """None where nothing in that range is public."""
    deflate, length, crc = zlib_ng.compressobj(3, wbits=-15), 0, 0
    with SpooledTemporaryFile(IN_MEMORY) as file:
        for data in _documents(kind, place, origin):
            line = to_json({"type": kind, "id": data["id"], "data": data}) + b"\n"
            length, crc = length + len(line), zlib_ng.crc32(line, crc)
            file.write(deflate.compress(line))
        if not length:
            return None
        file.write(deflate.flush(zlib_ng.Z_SYNC_FLUSH))
        part = Part(kind, place, f"{kind}-{place}-{secrets.token_hex(4)}", file.tell(), length, crc, int(time.time()))
        if not files.has_room_for(part.size):
            raise OSError(errno.ENOSPC, "There is no room for it on the disk.")
        default_storage.save(f"{FOLDER}/{part.name}", File(file))
    return part


def _documents(kind: str, place: int, origin: str) -> Iterator[Json]:
    rows = list(public_rows()[kind].filter(pk__range=(place * IDS, (place + 1) * IDS - 1)).order_by("pk"))
    if kind == "blog":
        yield from (blog_json(blog, origin) for blog in rows)
        return
    while rows:
        loaded = posts.load_content(rows)
        yield from (post_json(post, origin) for post in rows[:loaded])
        del rows[:loaded]


class Joined:
    def __init__(self, cursor: str, parts: Sequence[Part]) -> None:
        line = to_json({"type": "snapshot", "cursor": cursor}) + b"\n"
        length, crc = len(line), zlib_ng.crc32(line)
        for part in parts:
            length, crc = length + part.length, zlib_ng.crc32_combine(crc, part.crc, part.length)
        stored_block = struct.pack("<BHH", 0, len(line), len(line) ^ 0xFFFF) + line  # the same bytes on every machine
        first, last = GZIP_HEADER + stored_block, LAST_BLOCK + struct.pack("<II", crc, length % 2**32)
        self._pieces: list[tuple[bytes | str, int]] = [(first, len(first))]
        self._pieces += [*((part.name, part.size) for part in parts), (last, len(last))]
        self.size = sum(size for _, size in self._pieces)

    def open(self, start: int, stop: int) -> IO[bytes]:
        """Raises OSError now, and not in the middle, if the first file that it needs cannot be had."""
        chunks = self._chunks(start, stop)
        return io.BufferedReader(_Reader(list(islice(chunks, 2)), chunks))

    def _chunks(self, start: int, stop: int) -> Iterator[bytes]:
        for piece, size in self._pieces:
            if start < size and stop > 0:
                with (
                    io.BytesIO(piece) if isinstance(piece, bytes) else default_storage.open(f"{FOLDER}/{piece}") as file
                ):
                    file.seek(first := max(start, 0))
                    for at in range(first, end := min(stop, size), CHUNK):
                        yield file.read(min(CHUNK, end - at))
            start, stop = start - size, stop - size


class _Reader(io.RawIOBase):
    def __init__(self, first: list[bytes], rest: Iterator[bytes]) -> None:
        self._chunks, self._chunk = chain(first, rest), b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._chunk = self._chunk or next(self._chunks, b"")
        count = min(len(buffer), len(self._chunk))
        buffer[:count], self._chunk = self._chunk[:count], self._chunk[count:]
        return count
