"""Decodes a response's body: undoes its chunks and its compression, and checks that it is whole.

This is done by hand on purpose. libcurl could do it, but refuses a whole response for slips that browsers overlook,
such as a charset in Content-Encoding, an empty Content-Length or a comment after the end of the gzip. It has no option
to forgive them, and a blog that works in its author's browser must work here.
"""

import asyncio
import re
from collections.abc import Callable, Iterator, Mapping
from tempfile import SpooledTemporaryFile
from typing import IO

from zlib_ng import zlib_ng

from aggregator.core.outbound.messages import BROKEN, FetchError, OverLimit

ACCEPT_ENCODING = "gzip, deflate, br"
MAX_BYTES_IN_MEMORY = 100_000  # Larger bodies wait on disk, so that many at once cannot exhaust memory.
PIECE_BYTES = 64 * 1024
MAX_ENCODINGS = 5
STATUSES_WITHOUT_A_BODY = (204, 304)
CORRUPT = f"{BROKEN}: it cannot be decompressed."
STOPS_SHORT = f"{BROKEN}: its compressed data stops short."

LENGTH = re.compile(r"[0-9]{1,18}")
CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]+")
GZIP_MARK = b"\x1f\x8b"
GZIP_FIXED_HEADER_BYTES = 10
ZLIB_HEADER_BYTES = 2
# These are the bits of the flags, which are the fourth byte of a gzip header.
GZIP_HAS_CHECKSUM = 2
GZIP_HAS_EXTRA = 4
GZIP_HAS_NAME = 8
GZIP_HAS_COMMENT = 16

Decoder = Callable[[IO[bytes]], Iterator[bytes]]


class Body:
    """Takes the bytes that follow a response's headers, and decodes them once they have all come."""

    def __init__(self, status: int, headers: Mapping[str, str], max_bytes: int) -> None:
        self.file: IO[bytes] = SpooledTemporaryFile(MAX_BYTES_IN_MEMORY)  # noqa: SIM115  The response owns it.
        self.may_be_cut_off = False
        self._max_bytes = max_bytes
        self._encodings = _header_values(headers, "content-encoding")[:MAX_ENCODINGS]
        self._is_chunked = False
        self._length: int | None = None
        if status in STATUSES_WITHOUT_A_BODY:
            self._length = 0
        elif "chunked" in _header_values(headers, "transfer-encoding"):
            self._is_chunked = True
        else:
            self._length = _stated_length(headers)

    @property
    def has_its_length(self) -> bool:
        return self.file.tell() == self._length

    def take(self, received: bytes) -> None:
        if self._length is not None:
            received = received[: self._length - self.file.tell()]
        self._write(received)

    async def decode(self) -> None:
        """Leaves the content in `file`. Raises FetchError if it is known to be incomplete."""
        # The length, the last chunk and the end of a compressed stream each prove that nothing is missing.
        is_whole = self.has_its_length
        if self._is_chunked:
            await self._pass_through(_without_chunks)
            is_whole = True
        for encoding in reversed(self._encodings):
            if decoder := _decoder_for(encoding, self.file):
                await self._pass_through(decoder)
                is_whole = True
        if not is_whole and self._length is not None:
            raise FetchError(f"{BROKEN}: it is shorter than its Content-Length.")
        self.may_be_cut_off = not is_whole
        self.file.seek(0)

    async def _pass_through(self, decoder: Decoder) -> None:
        with self.file as encoded:
            encoded.seek(0)
            self.file = SpooledTemporaryFile(MAX_BYTES_IN_MEMORY)  # noqa: SIM115
            for piece in decoder(encoded):
                self._write(piece)
                await asyncio.sleep(0)  # This lets other requests go on, and this one's time limit apply.

    def _write(self, piece: bytes) -> None:
        if self.file.tell() + len(piece) > self._max_bytes:
            raise OverLimit(f"The answer is larger than {self._max_bytes / 1_000_000:g} MB.")
        self.file.write(piece)


def _header_values(headers: Mapping[str, str], name: str) -> list[str]:
    return [value.strip() for value in headers.get(name, "").lower().split(",")]


def _stated_length(headers: Mapping[str, str]) -> int | None:
    lengths = {int(value) for value in _header_values(headers, "content-length") if LENGTH.fullmatch(value)}
    if len(lengths) > 1:
        raise FetchError(f"{BROKEN}: it states two different lengths.")
    return lengths.pop() if lengths else None


def _decoder_for(encoding: str, file: IO[bytes]) -> Decoder | None:
    """Returns None for an unknown encoding, and for a body that is only labelled as gzip."""
    file.seek(0)
    start = file.read(2)
    if not start:
        return None
    if encoding == "br":
        return _without_brotli
    if encoding == "deflate":
        return _inflated
    if encoding in ("gzip", "x-gzip") and (start == GZIP_MARK or _is_zlib(start)):
        return _inflated
    return None


def _without_chunks(file: IO[bytes]) -> Iterator[bytes]:
    while size := CHUNK_SIZE.match(file.readline(PIECE_BYTES)):
        remaining = int(size[0], 16)
        if not remaining:
            return
        while piece := file.read(min(remaining, PIECE_BYTES)):
            remaining -= len(piece)
            yield piece
        file.readline(2)  # A line end follows each chunk.
    raise FetchError(f"{BROKEN}: a chunk is malformed or missing.")


def _inflated(file: IO[bytes]) -> Iterator[bytes]:
    """Reads gzip, zlib and bare deflate alike. As in a browser, all that follows the stream is ignored."""
    file.seek(_header_length(file.read(PIECE_BYTES)))
    stream = zlib_ng.decompressobj(wbits=-zlib_ng.MAX_WBITS)  # A negative size means that there is no header.
    while not stream.eof:
        compressed = stream.unconsumed_tail or file.read(PIECE_BYTES)
        try:
            piece = stream.decompress(compressed, PIECE_BYTES)
        except zlib_ng.error as error:  # type: ignore[misc]  # Its stub declares an instance, not a class.
            raise FetchError(CORRUPT) from error
        if not (compressed or piece or stream.eof):
            raise FetchError(STOPS_SHORT)
        yield piece


def _header_length(start: bytes) -> int:
    """Returns how many bytes come before the deflate stream (RFC 1950 and RFC 1952)."""
    if not start.startswith(GZIP_MARK):
        return ZLIB_HEADER_BYTES if _is_zlib(start) else 0
    flags = int.from_bytes(start[3:4])
    length = GZIP_FIXED_HEADER_BYTES
    if flags & GZIP_HAS_EXTRA:
        extra_length = int.from_bytes(start[length : length + 2], "little")
        length += 2 + extra_length
    for text_field in (GZIP_HAS_NAME, GZIP_HAS_COMMENT):
        if flags & text_field:
            text, _, _ = start[length:].partition(b"\0")
            length += len(text) + 1
    if flags & GZIP_HAS_CHECKSUM:
        length += 2
    return length


def _is_zlib(start: bytes) -> bool:
    """Recognises a zlib header, whose first byte names the method 8 and whose first two are a multiple of 31."""
    return start[0] % 16 == 8 and int.from_bytes(start[:2]) % 31 == 0


def _without_brotli(file: IO[bytes]) -> Iterator[bytes]:
    import brotli  # The import is late because most processes never meet Brotli.

    stream = brotli.Decompressor()
    while not stream.is_finished():
        wants_input = stream.can_accept_more_data()
        compressed = file.read(PIECE_BYTES) if wants_input else b""
        try:
            piece = stream.process(compressed, output_buffer_limit=PIECE_BYTES)
        except brotli.error as error:
            raise FetchError(CORRUPT) from error
        if wants_input and not (compressed or piece or stream.is_finished()):
            raise FetchError(STOPS_SHORT)
        yield piece
