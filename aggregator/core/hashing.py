"""Short stand-ins for long strings, for indexes and comparisons."""

from hashlib import blake2b


def hash64(value: str | bytes) -> int:
    """A signed 64-bit hash; 0 stands for nothing."""
    data = value.encode() if isinstance(value, str) else value
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True) if data else 0
