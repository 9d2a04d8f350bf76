"""Joins a snapshot's stored parts into one gzip file as it is sent.

The file is a single gzip member. One member for each part would be simpler, but a browser reads only the first.
"""

import io
import struct
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

from django.core.files.storage import default_storage
from zlib_ng import zlib_ng

from aggregator.outputs.sync.snapshot_parts import Part, path_of
from aggregator.queries.listings.public_fields import to_json

CHUNK_BYTES = 64 * 1024
GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
FINAL_DEFLATE_BLOCK = b"\x03\0"

Piece = bytes | Part


class SnapshotFile:
    """Presents a first line that gives the cursor, and then the parts, as a file of which any range can be read."""

    def __init__(self, cursor: str, parts: Sequence[Part]) -> None:
        first_line = to_json({"type": "snapshot", "cursor": cursor}) + b"\n"
        header = GZIP_HEADER + _uncompressed_block(first_line)
        trailer = FINAL_DEFLATE_BLOCK + _gzip_trailer(first_line, parts)
        self._pieces: list[Piece] = [header, *parts, trailer]
        self.size = sum(_size_of(piece) for piece in self._pieces)

    def open(self, start: int, stop: int) -> IO[bytes]:
        """Opens a range of the file's bytes.

        If the first part that the range needs cannot be read, OSError is raised here rather than in the middle of the
        response.
        """
        chunks = self._chunks(start, stop)
        first_chunks = list(islice(chunks, 2))  # The first chunk may be only the header.
        return io.BufferedReader(_ChunkReader(chain(first_chunks, chunks)))

    def _chunks(self, start: int, stop: int) -> Iterator[bytes]:
        offset = 0
        for piece in self._pieces:
            size = _size_of(piece)
            if start < offset + size and stop > offset:
                yield from _read_piece(piece, max(start - offset, 0), min(stop - offset, size))
            offset += size


def _uncompressed_block(data: bytes) -> bytes:
    """Returns the data as a "stored" deflate block, whose bytes, unlike a compressor's, are the same on any machine."""
    return struct.pack("<BHH", 0, len(data), len(data) ^ 0xFFFF) + data


def _gzip_trailer(first_line: bytes, parts: Sequence[Part]) -> bytes:
    """Returns the checksum and the length of all the uncompressed lines, as gzip ends a member."""
    crc = zlib_ng.crc32(first_line)
    length = len(first_line)
    for part in parts:
        crc = zlib_ng.crc32_combine(crc, part.crc, part.uncompressed_size)
        length += part.uncompressed_size
    return struct.pack("<II", crc, length % 2**32)


def _size_of(piece: Piece) -> int:
    return len(piece) if isinstance(piece, bytes) else piece.size


def _read_piece(piece: Piece, start: int, stop: int) -> Iterator[bytes]:
    if isinstance(piece, bytes):
        yield piece[start:stop]
        return
    with default_storage.open(path_of(piece.name)) as file:
        file.seek(start)
        for position in range(start, stop, CHUNK_BYTES):
            yield file.read(min(CHUNK_BYTES, stop - position))


class _ChunkReader(io.RawIOBase):
    """Makes an iterator of chunks readable as a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._unread = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._unread:
            self._unread = next(self._chunks, b"")
        count = min(len(buffer), len(self._unread))
        buffer[:count] = self._unread[:count]
        self._unread = self._unread[count:]
        return count
