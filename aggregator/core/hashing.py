"""Short stand-ins for long strings, for indexes and comparisons."""

from hashlib import blake2b, file_digest
from typing import IO


def hash64(value: str | bytes) -> int:
    """A signed 64-bit hash; 0 stands for nothing."""
    data = value.encode() if isinstance(value, str) else value
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True) if data else 0


def hash64_of_file(file: IO[bytes]) -> int:
    """It leaves the file at its start."""
    hashed = file_digest(file, lambda: blake2b(digest_size=8))  # type: ignore[arg-type]
    file.seek(0)
    return int.from_bytes(hashed.digest(), signed=True)
