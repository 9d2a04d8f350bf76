"""Reading settings from the environment. A wrong value stops start-up with a message that names it."""

import ipaddress
import os
import re
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

T = TypeVar("T")

PERIODS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}


def setting(name: str, parse: Callable[[str], T], default: str = "") -> T:
    try:
        return parse(os.environ.get(name, "").strip() or default)
    except (ValueError, OSError) as error:
        raise ImproperlyConfigured(f"{name} is wrong: {error}") from None


def folder(value: str) -> Path:
    path = Path(value).expanduser().resolve()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(path, os.W_OK):
        raise ValueError(f"{path} is not writable")
    return path


def origin(value: str) -> str:
    if not value:
        return ""
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give an address such as https://blogs.example.org")
    if parts.path.strip("/") or parts.query or parts.username:
        raise ValueError("give the scheme and the host alone, with no path")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def networks(value: str) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    return [ipaddress.ip_network(part, strict=False) for part in words(value)]


def words(value: str) -> list[str]:
    return value.replace(",", " ").split()


def switch(value: str) -> bool:
    if value.lower() not in ("on", "off"):
        raise ValueError("give on or off")
    return value.lower() == "on"


def number(least: float, most: float) -> Callable[[str], float]:
    def parse(value: str) -> float:
        if not re.fullmatch(r"\d+(\.\d+)?", value) or not least <= float(value) <= most:
            raise ValueError(f"give a number from {least:g} to {most:g}")
        return float(value)

    return parse


def rate(value: str) -> tuple[int, int] | None:
    """A number of requests and the seconds in which they are allowed."""
    if value.lower() == "off":
        return None
    count, _, period = value.lower().replace(" ", "").partition("/")
    if not count.isdecimal() or int(count) < 1 or period not in PERIODS:
        raise ValueError(f"give off, or a rate such as 600/minute (by {', '.join(PERIODS)})")
    return int(count), PERIODS[period]


def postgresql(value: str) -> dict[str, Any]:
    if not value:
        return {}
    if urlsplit(value).scheme not in ("postgres", "postgresql"):
        raise ValueError("give an address such as postgresql://user:password@host/blogwire")
    return dict(dj_database_url.parse(value))


def redis(value: str) -> str:
    if value and (urlsplit(value).scheme not in ("redis", "rediss") or urlsplit(value).port == 0):
        raise ValueError("give an address such as redis://host:6379/0")
    return value


def smtp(value: str) -> dict[str, Any]:
    parts = urlsplit(value)
    ports = {"smtp": 25, "smtp+tls": 587, "smtps": 465}
    if parts.scheme not in ports or not parts.hostname:
        raise ValueError("give an address such as smtp+tls://user:password@host:587 (or smtp://, smtps://)")
    return {
        "EMAIL_HOST": parts.hostname,
        "EMAIL_PORT": parts.port or ports[parts.scheme],
        "EMAIL_HOST_USER": unquote(parts.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(parts.password or ""),
        "EMAIL_USE_TLS": parts.scheme == "smtp+tls",
        "EMAIL_USE_SSL": parts.scheme == "smtps",
    }


def kept_secret(path: Path) -> str:
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
