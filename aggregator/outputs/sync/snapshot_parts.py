"""Writes the parts in which the snapshot is stored.

A part holds the JSON lines for one range of blog ids or post ids, as deflate blocks that refer to nothing before them.
So any parts can be joined into one gzip file, which `snapshot_file.py` does.
"""

import errno
import secrets
import time
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from django.core.files import File
from django.core.files.storage import default_storage
from zlib_ng import zlib_ng

from aggregator.core import files
from aggregator.outputs.sync.following import public_rows
from aggregator.queries.listings import posts
from aggregator.queries.listings.public_fields import Json, blog_json, post_json, to_json

FOLDER = "snapshots"
IDS_PER_PART = 250
MAX_BYTES_IN_MEMORY = 1_000_000  # A larger part is written to a temporary file before it is stored.
COMPRESSION_LEVEL = 3
RAW_DEFLATE = -15  # This value of `wbits` leaves out zlib's header and checksum.


class Part(NamedTuple):
    """Describes one stored part. `Snapshot.parts` holds these as JSON arrays, so the order of the fields is fixed."""

    kind: str  # This is "blog" or "post".
    number: int  # Each id in the part, divided by `IDS_PER_PART`, gives this number.
    name: str
    size: int
    uncompressed_size: int
    crc: int
    made_at: int


def path_of(name: str) -> str:
    """Returns where a part's file is in the default storage."""
    return f"{FOLDER}/{name}"


def write(kind: str, number: int, origin: str) -> Part | None:
    """Writes a part to storage. Returns None if no row in its range is public."""
    compressor = zlib_ng.compressobj(COMPRESSION_LEVEL, wbits=RAW_DEFLATE)
    uncompressed_size = 0
    crc = 0
    with SpooledTemporaryFile(MAX_BYTES_IN_MEMORY) as file:
        for data in _documents(kind, number, origin):
            line = to_json({"type": kind, "id": data["id"], "data": data}) + b"\n"
            uncompressed_size += len(line)
            crc = zlib_ng.crc32(line, crc)
            file.write(compressor.compress(line))
        if not uncompressed_size:
            return None
        file.write(compressor.flush(zlib_ng.Z_SYNC_FLUSH))
        size = file.tell()
        if not files.has_room_for(size):
            raise OSError(errno.ENOSPC, "There is no room for it on the disk.")
        name = f"{kind}-{number}-{secrets.token_hex(4)}"
        default_storage.save(path_of(name), File(file))
    return Part(kind, number, name, size, uncompressed_size, crc, made_at=int(time.time()))


def _documents(kind: str, number: int, origin: str) -> Iterator[Json]:
    first_id = number * IDS_PER_PART
    last_id = first_id + IDS_PER_PART - 1
    rows = list(public_rows()[kind].filter(pk__range=(first_id, last_id)).order_by("pk"))
    if kind == "blog":
        yield from (blog_json(blog, origin) for blog in rows)
        return
    while rows:  # The posts' content is loaded a few at a time, and let go of, because it may be large.
        loaded_count = posts.load_content(rows)
        yield from (post_json(post, origin) for post in rows[:loaded_count])
        del rows[:loaded_count]
