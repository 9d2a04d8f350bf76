"""Tells whether a feed's address holds a secret, as far as its spelling can show.

An address is shown whole or not at all, since a part of it would name another feed or none. `Blog.feed_secrecy` adds
what staff have said.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from html import escape
from itertools import pairwise
from urllib.parse import unquote, urljoin, urlsplit

from aggregator.core.addresses import host_of


class Secrecy(IntEnum):
    PUBLIC = 0
    DOUBTFUL = 1
    SECRET = 2


# A shorter secret is not cut out of a feed, since it may also be a word of some post.
MIN_REDACTED_LENGTH = 8

# Most addresses, such as /feed/ or /blog/atom.xml, match this and pass at once. The dashboard asks about every blog.
_ORDINARY = re.compile(r"https?://[^/?#]++(?:[./_-](?!private|secret|token|auth/|key/)[a-z]{0,11}+)*+")

# These match the names of parameters. A suspect name is as often innocent: `key=news`, `lang_code=si`.
_SECRET_NAME = re.compile(
    r"token|secret|passw|auth(?!or(?!iz))|credential|jwt|(?:api|access|private)[_-]?key"
    r"|(?:\A|[_-])(?:pass|pwd?|sig|signature)\Z"
)
_SUSPECT_NAME = re.compile(r"sess|(?:key|code|hash|pass|sig|pin)\Z")
_PUBLIC_ID_NAME = re.compile(r"(?:channel|playlist|show|podcast|blog|category|tag|author)_?id")
_SWITCH = re.compile(r"|[01]|yes|no|true|false|on|off|none", re.IGNORECASE)
_WORDS = re.compile(r"[^\W\d]*+(?:[ +,-][^\W\d]++)*+|\d{1,4}")

# Such a folder announces a secret, unless only the feed's own name follows it, as in /tag/auth/feed/.
_SECRET_FOLDER = re.compile(r"private|secret|token|auth|key", re.IGNORECASE)
_FEED_NAME = re.compile(r"(?:feeds?|rss2?|atom|index|)(?:\.\w+)?", re.IGNORECASE)

# The long ids in these addresses only name a public blog, show or newsletter.
_PUBLIC_IDS = re.compile(
    r"[^/]+/feeds/\d+/(?:posts|comments)/"  # This is Blogger, on any domain.
    r"|(?:feeds2?\.feedburner\.com|feedproxy\.google\.com|rss\.beehiiv\.com|us\d+\.campaign-archive\d?\.com)/"
    r"|(?:feeds\.simplecast\.com|feeds\.redcircle\.com|anchor\.fm/s|omnycontent\.com/d/playlist)/"
    r"|feeds\.acast\.com/public/|podcasts\.files\.bbci\.co\.uk/"
)

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_RUN = re.compile(r"[A-Za-z0-9]{6,}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_HEXADECIMAL = re.compile(r"[0-9a-f]{12,}", re.IGNORECASE)
_VOWEL = re.compile(r"[aeiouy]", re.IGNORECASE)


def secrecy_of(url: str) -> Secrecy:
    if _ORDINARY.fullmatch(url):
        return Secrecy.PUBLIC
    return max((secrecy for _, secrecy in _rated_parts(url)), default=Secrecy.PUBLIC)


def address_in_words(url: str, *, is_withheld: bool = False) -> str:
    """Names an address in a message that anyone may read: whole if it is innocent, and otherwise by its host."""
    if is_withheld or secrecy_of(url):
        return f"an address at {host_of(url)}"
    return url


def address_without_secret(url: str, *, is_withheld: bool = False) -> str:
    """Does as `address_in_words` does, but with no English word, for a message in any language."""
    return f"{host_of(url)}/…" if is_withheld or secrecy_of(url) else url


def base_for_links(url: str, *, is_withheld: bool = False) -> str:
    """Returns the base for a feed's relative links: its address, or else its deepest folder that holds no secret."""
    parts = urlsplit(url)
    base = f"{parts.scheme}://{parts.netloc}/"
    if not secrecy_of(url):
        return base if is_withheld else url  # A secret that only staff know of may be in any folder.
    for folder in parts.path.split("/")[1:-1]:
        if secrecy_of(f"{base}{folder}/"):
            break
        base += f"{folder}/"
    return base


def redacted(body: bytes, url: str, base: str) -> bytes:
    """Returns a feed's bytes without its withheld address or any plain secret in it. Private feeds repeat both."""
    for spelling in (url, escape(url)):
        body = body.replace(spelling.encode(), base.encode())
    for text, secrecy in _rated_parts(url):
        if secrecy == Secrecy.SECRET and len(text) >= MIN_REDACTED_LENGTH:
            body = body.replace(text.encode(), b"")
    return body


def reveals_withheld_address(text: str, url: str, *, is_withheld: bool) -> bool:
    """Says whether text from an earlier reading of a feed holds a part of the feed's address that is withheld."""
    base = base_for_links(url, is_withheld=is_withheld)
    if base == url:
        return False
    folder = urljoin(url, ".")
    is_in_secret_folder = folder != base and folder in text
    return is_in_secret_folder or redacted(text.encode(), url, base) != text.encode()


def _rated_parts(url: str) -> Iterator[tuple[str, Secrecy]]:
    """Yields each segment of the path and each parameter's value, as it is written, with how secret it looks."""
    parts = urlsplit(url)
    has_public_ids = bool(_PUBLIC_IDS.match(host_of(url) + parts.path))
    for folder, segment in pairwise(parts.path.split("/")):
        without_extension = segment.partition(".")[0] or segment
        yield without_extension, _secrecy_of_segment(unquote(folder), unquote(segment), has_public_ids)
    for pair in filter(None, re.split("[&;]", f"{parts.query}&{parts.fragment}")):
        name, equals, value = pair.partition("=")
        if not equals:
            name = ""
            value = pair
        yield value, _secrecy_of_parameter(unquote(name), unquote(value), has_public_ids)


def _secrecy_of_segment(folder: str, segment: str, has_public_ids: bool) -> Secrecy:
    is_random = not segment.startswith("@") and _looks_random(segment)  # After an @ comes a user's name.
    if _SECRET_FOLDER.fullmatch(folder) and not _FEED_NAME.fullmatch(segment):
        return Secrecy.SECRET if is_random else Secrecy.DOUBTFUL
    return Secrecy.DOUBTFUL if is_random and not has_public_ids else Secrecy.PUBLIC


def _secrecy_of_parameter(name: str, value: str, has_public_ids: bool) -> Secrecy:
    if _looks_random(name):
        return Secrecy.DOUBTFUL
    if _SWITCH.fullmatch(value):
        return Secrecy.PUBLIC
    name = name.lower()
    is_random = _looks_random(value)
    is_words = bool(_WORDS.fullmatch(value)) and not is_random
    if _SECRET_NAME.search(name):
        return Secrecy.DOUBTFUL if is_words and "passw" not in name else Secrecy.SECRET
    if is_random and name.endswith("key"):
        return Secrecy.SECRET
    if _SUSPECT_NAME.search(name):
        return Secrecy.PUBLIC if is_words else Secrecy.DOUBTFUL
    is_public_id = has_public_ids or _PUBLIC_ID_NAME.fullmatch(name)
    return Secrecy.DOUBTFUL if is_random and not is_public_id else Secrecy.PUBLIC


def _looks_random(text: str) -> bool:
    return bool(_UUID.search(text)) or any(map(_is_random_run, _RUN.findall(text)))


def _is_random_run(run: str) -> bool:
    """Says whether a run of letters and digits looks like a token rather than like words.

    Words change between small letters, capitals and digits about once a word, and have vowels. Random text does not.
    """
    pieces = _PIECE.findall(run)
    has_many_short_pieces = len(pieces) >= 4 and len(run) < 3 * len(pieces)
    numbers = [piece for piece in pieces if piece.isdigit()]
    has_scattered_numbers = len(run) >= 12 and len(numbers) >= 2
    has_few_vowels = len(run) >= 16 and len(_VOWEL.findall(run)) < 0.3 * len(run)
    return has_many_short_pieces or has_scattered_numbers or has_few_vowels or bool(_HEXADECIMAL.fullmatch(run))
