"""Makes short hashes that stand for long strings in indexes and comparisons."""

from hashlib import blake2b, file_digest
from typing import IO


def hash64(value: str | bytes) -> int:
    """Returns a signed 64-bit hash, or 0 for an empty value."""
    data = value.encode() if isinstance(value, str) else value
    if not data:
        return 0
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


def hash64_of_file(file: IO[bytes]) -> int:
    """Returns a signed 64-bit hash of the file's content, and rewinds the file."""
    hashed = file_digest(file, lambda: blake2b(digest_size=8))  # type: ignore[arg-type]
    file.seek(0)
    return int.from_bytes(hashed.digest(), signed=True)
