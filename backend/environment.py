"""Reads and checks the values of environment variables. `variables.py` says which parser each variable has.

A parser raises ValueError with advice on what to give instead. It never quotes an address, which may hold a password.
"""

import ipaddress
import os
import re
import secrets
import ssl
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit
from zoneinfo import ZoneInfo, available_timezones

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from django.core.mail.message import sanitize_address
from django.http.request import split_domain_port
from filelock import FileLock

T = TypeVar("T")

SECONDS_IN_PERIOD = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
NOT_PLACES = {"localtime", "Factory"}  # The system lists these among its time zones, but no browser knows them.
SMTP_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}
# The cache's client and Celery's both read REDIS_URL, and these are the options that mean the same to both.
REDIS_OPTIONS = ("ssl_ca_certs", "ssl_cert_reqs", "ssl_certfile", "ssl_check_hostname", "ssl_keyfile")


@dataclass(frozen=True)
class Variable(Generic[T]):
    """An environment variable, with all that the settings and the manual need to know of it."""

    name: str
    parse: Callable[[str], T]
    description: str  # Markdown, with links relative to docs/reference/
    default: str = ""  # parsed in place of a missing or empty value
    default_in_words: str = ""  # for the manual, where the default depends on the machine or on other settings
    strip: bool = True

    def read(self, then: Callable[[T], T] | None = None) -> T:
        """Returns the parsed value. A wrong one stops start-up with a message that names the variable.

        `then` is a further parser, for a value that can be checked only against other settings.
        """
        value = os.environ.get(self.name, "")
        if self.strip:
            value = value.strip()
        try:
            parsed = self.parse(value or self.default)
            return then(parsed) if then else parsed
        except (ValueError, OSError) as error:
            raise ImproperlyConfigured(f"{self.name} is wrong: {error}") from None


def line(value: str) -> str:
    if re.search(r"[\x00-\x1f\ud800-\udfff]", value):  # Python reads a byte that is not UTF-8 as a surrogate
        raise ValueError("give one line of text, in UTF-8")
    return value


def time_zone(value: str) -> ZoneInfo:
    names = {name.lower(): name for name in available_timezones() - NOT_PLACES}
    if value.lower() not in names:
        raise ValueError("give the name of a time zone, such as Asia/Colombo")
    return ZoneInfo(names[value.lower()])


def catalogue_in(folders: list[Path]) -> Callable[[str], str]:
    def parse(value: str) -> str:
        codes = {file.stem.lower(): file.stem for folder in folders for file in folder.glob("[!.]*.json")}
        if value.lower() not in codes:
            raise ValueError(f"give one of {', '.join(sorted(codes.values()))}, or add a catalogue to {folders[-1]}")
        return codes[value.lower()]

    return parse


def folder(value: str) -> Path:
    """Returns the absolute path of a writable folder, which is created if it is missing."""
    path = Path(value).expanduser().resolve()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(path, os.W_OK):
        raise ValueError(f"{path} is not writable")
    return path


def origin(value: str) -> str:
    if not value:
        return ""
    parts = _address(value, ("http", "https"), "https://blogs.example.org")
    if not parts.hostname or parts.path.strip("/") or parts.query or parts.username:
        raise ValueError("give the scheme and the host alone, with no path")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def own_origin(value: str) -> str:
    """Returns an origin whose host Django will accept in a request."""
    address = origin(value)
    domain, _ = split_domain_port(urlsplit(address).netloc)
    if address and not domain:
        raise ValueError("give a host of ASCII letters, digits, dots and hyphens. Other scripts take their xn-- form")
    return address


def web_folder(value: str) -> str:
    """Returns the address of a folder with a slash at its end, so that file names can be appended."""
    if not value:
        return ""
    parts = _address(value, ("http", "https"), "https://example.org/planet/")
    if not parts.hostname or parts.query or parts.fragment or parts.username or re.search(r"[\s\"<>]", value):
        raise ValueError("give the scheme, the host and the path alone")
    return value.removesuffix("/index.html").rstrip("/") + "/"


def networks(value: str) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    return [ipaddress.ip_network(part, strict=False) for part in words(value)]


def words(value: str) -> list[str]:
    return value.replace(",", " ").split()


def switch(value: str) -> bool:
    if value.lower() not in ("on", "off"):
        raise ValueError("give on or off")
    return value.lower() == "on"


def number(minimum: float, maximum: float) -> Callable[[str], float]:
    def parse(value: str) -> float:
        if not re.fullmatch(r"\d+(\.\d+)?", value) or not minimum <= float(value) <= maximum:
            raise ValueError(f"give a number from {minimum:g} to {maximum:g}")
        return float(value)

    return parse


def rate(value: str) -> tuple[int, int] | None:
    """Returns a number of requests and the seconds in which they are allowed, or None for no limit."""
    if value.lower() == "off":
        return None
    count, _, period = value.lower().replace(" ", "").partition("/")
    if not count.isdecimal() or int(count) < 1 or period not in SECONDS_IN_PERIOD:
        raise ValueError(f"give off, or a rate such as 600/minute (by {', '.join(SECONDS_IN_PERIOD)})")
    return int(count), SECONDS_IN_PERIOD[period]


def emails(value: str) -> list[str]:
    if not all(_is_mailbox(address) for address in words(value)):
        raise ValueError("give email addresses, with commas between them")
    return words(value)


def sender(value: str) -> str:
    if value and not _is_mailbox(value):
        raise ValueError('give one email address, alone or as in "Our Blogs" <blogs@example.org>')
    return value


def postgresql(value: str) -> dict[str, Any]:
    if not value:
        return {}
    _address(value, ("postgres", "postgresql"), "postgresql://user:password@host/blogwire")
    database = dict(dj_database_url.parse(value))
    if not database["NAME"]:
        raise ValueError("end the address with the name of a database")
    return database


def redis(value: str) -> str:
    """Returns the address with its options spelt so that the cache's client and Celery's read them alike."""
    if not value:
        return ""
    parts = _address(value, ("redis", "rediss"), "redis://host:6379/0")
    if not re.fullmatch(r"/?\d*", parts.path):
        raise ValueError("end the address with the number of a database")
    options = dict(parse_qsl(parts.query))
    if options and (parts.scheme != "rediss" or options.keys() - REDIS_OPTIONS):
        raise ValueError(f"only rediss:// takes options, and only these: {', '.join(REDIS_OPTIONS)}")
    address = f"{parts.scheme}://{parts.netloc}{parts.path}"
    return f"{address}?{urlencode(_tls_options(options))}" if parts.scheme == "rediss" else address


def _tls_options(given: dict[str, str]) -> dict[str, str]:
    """Checks the TLS options and fills in their defaults, without which Celery would trust any certificate."""
    required = given.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if required not in ("required", "optional", "none"):
        raise ValueError("ssl_cert_reqs takes required, optional or none")
    check_hostname = given.get("ssl_check_hostname", "true").lower()
    if check_hostname not in ("true", "false"):
        raise ValueError("ssl_check_hostname takes true or false")
    if required == "none":
        check_hostname = "false"
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if "ssl_ca_certs" in given:
            context.load_verify_locations(given["ssl_ca_certs"])
        if "ssl_certfile" in given or "ssl_keyfile" in given:
            context.load_cert_chain(given.get("ssl_certfile", ""), given.get("ssl_keyfile"), password="")
    except OSError as error:
        raise ValueError(f"ssl_ca_certs, ssl_certfile and ssl_keyfile must name readable PEM files ({error})") from None
    return given | {"ssl_cert_reqs": required, "ssl_check_hostname": check_hostname}


def bucket(value: str) -> dict[str, str]:
    if not value:
        return {}
    parts = _address(value, ("s3",), "s3://bucket/prefix")
    if not re.fullmatch(r"[\w.-]+", parts.netloc) or parts.query or parts.fragment:
        raise ValueError("give the bucket and a prefix alone. The server and the keys go in the AWS_ variables")
    if not (find_spec("storages") and find_spec("boto3")):
        raise ValueError("it needs the extra s3. In Blogwire's folder, run: pip install '.[s3]'")
    return {"bucket_name": parts.netloc, "location": unquote(parts.path).strip("/")}


def smtp(value: str) -> dict[str, Any]:
    """Returns Django's settings for the mail server, by name."""
    parts = _address(value, SMTP_PORTS, "smtp+tls://user:password@host:587 (or smtp://, smtps://)")
    if not parts.hostname:
        raise ValueError("name the mail server's host")
    if parts.query:
        raise ValueError("it takes no options. For TLS, begin it with smtp+tls:// or smtps://")
    return {
        "EMAIL_HOST": parts.hostname,
        "EMAIL_PORT": parts.port or SMTP_PORTS[parts.scheme],
        "EMAIL_HOST_USER": unquote(parts.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(parts.password or ""),
        "EMAIL_USE_TLS": parts.scheme == "smtp+tls",
        "EMAIL_USE_SSL": parts.scheme == "smtps",
    }


def kept_secret(path: Path) -> str:
    """Returns the secret key in the file. The lock makes processes that start together generate only one."""
    try:
        with FileLock(path.with_suffix(".lock")):
            path.touch(mode=0o600)
            if not path.read_text():
                path.write_text(secrets.token_urlsafe(50))
            return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"BLOGWIRE_DATA_DIR is wrong: {error}") from None


def _is_mailbox(value: str) -> bool:
    try:
        return "@" in sanitize_address(value, "utf-8")
    except ValueError:
        return False


def _address(value: str, schemes: Collection[str], example: str) -> SplitResult:
    """Splits an address without letting a password reach an error message.

    The errors of `urlsplit` quote the address, and a / or # in a password would turn part of it into a host or a path.
    """
    with suppress(ValueError):
        parts = urlsplit(value)
        if parts.scheme in schemes and parts.port != 0 and "@" not in parts.path + parts.query + parts.fragment:
            return parts
    raise ValueError(f"give an address such as {example}, and percent-encode any punctuation in a password")
