"""Web addresses, as feeds write them and as people type them."""

import re
from urllib.parse import quote, urljoin, urlsplit

import idna

from aggregator.core.text import clean_line, without_controls

LONGEST_URL = 2000

_WEB = re.compile(
    r"(https?)://((?:[^\s\x00-\x2c/:-@\[-^`{-\x7f]++|\[[0-9a-f:.]++\]))(?::([0-9]{0,5}))?(?=[/?#]|\Z)", re.IGNORECASE
)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*+:(?![0-9]+(?:[/?#]|\Z))", re.IGNORECASE)
_UNSAFE = re.compile(r'[\s"<>]')
_TRACKING = re.compile(
    r"(?:amp;)?(?:(?:utm|mtm|pk|piwik|hsa)_\w+|(?:fb|g|d|y|ms|tw|tt)cli?k?id|msclkid|[gw]braid|igshid|mc_[ce]id"
    r"|_hs(?:enc|mi)|_g[al]|mkt_tok|vero_(?:id|conv)|oly_(?:anon|enc)_id|at_(?:medium|campaign)|wt[._]mc(?:_id)?"
    r"|xtor|ncid|phpsessid|jsessionid|__twitter_impression)(?:=|\Z)"
    r"|(?:source|src|ref|from)=(?:rss|atom|feed)(?:-.*)?\Z",
    re.IGNORECASE,
)
_HEADER_LINK = re.compile(r"""<([^<>]*+)>((?:[^,"<]++|"[^"]*+")*+)""")
_PARAMETER = re.compile(r""";\s*+([\w*-]++)\s*+=\s*+(?:"([^"]*+)"|([^;\s]*+))""")


def web_url(raw: str, base: str = "") -> str:
    """An absolute http(s) address with no password in it, or "" where `raw` gives none."""
    url = raw.strip()
    if not url.isprintable():
        url = re.sub(r"[\t\r\n]", "", without_controls(url)).strip()
    if not url or len(url) > LONGEST_URL:
        return ""
    try:
        if not _SCHEME.match(url):
            url = f"https://{url}" if re.match(r"www\.[\w-]+\.\w", url) else _joined(base, url)
        start = _WEB.match(url)
        if not start or int(start[3] or 0) > 65535 or not start[2].strip("."):
            return ""
        if start[2].startswith("[") or not start[2].isascii():
            urlsplit(url)
    except ValueError:
        return ""
    url = start[1].lower() + _UNSAFE.sub(lambda unsafe: quote(unsafe[0]), url[start.end(1) :])
    return url if len(url) <= LONGEST_URL else ""


def _joined(base: str, reference: str) -> str:
    # Most relative links start at the root, and urljoin takes five times as long over them.
    if reference[0] == "/" and reference[1:2] != "/" and "/." not in reference and (site := _WEB.match(base)):
        return site[0] + reference
    if (site := _WEB.match(base)) and reference.startswith(site[2] + "/"):  # only the scheme was left out
        return f"{site[1]}://{reference}"
    return urljoin(base, reference)


def is_tracking(name: str) -> bool:
    """Whether a query parameter of this name only marks a campaign."""
    return bool(_TRACKING.match(name))


def without_tracking(url: str) -> str:
    """Drops campaign parameters, and leaves every other character as written."""
    address, hash_mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    pairs = query.split("&")
    kept = [pair for pair in pairs if not _TRACKING.match(pair)]
    if len(kept) < len(pairs):
        address = f"{path}?{'&'.join(kept)}" if any(kept) else path
    return address if "=" in fragment and _TRACKING.match(fragment) else address + hash_mark + fragment


def ascii_host(host: str) -> str:
    """An international name as DNS spells it, by IDNA2008. One that has no such spelling stays as it is."""
    try:
        return host if host.isascii() else idna.encode(host, uts46=True).decode()
    except idna.IDNAError:
        return host


def header_links(header: str) -> list[dict[str, str]]:
    """Each link of a Link header (RFC 8288), as the attributes that it would have in a page."""
    return [
        {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(rest)} | {"href": href}
        for href, rest in _HEADER_LINK.findall(header)
    ]


def typed_address(raw: str) -> str:
    """The address that a person means. Raises ValueError, with the reason, where there is none."""
    address = clean_line(raw).strip("<>\"'“”‘’ \u200b\u200e\u200f")
    if not address:
        raise ValueError("The address is empty.")
    if " " in address:
        raise ValueError("A web address has no spaces in it.")
    if len(address) > LONGEST_URL:
        raise ValueError(f"The address is longer than {LONGEST_URL:,} characters.")
    address = re.sub(r"(?i)^feed:(?://)?", "", address)
    address = re.sub(r"(?i)^(https?)(?::/*|//)", r"\1://", address)
    has_scheme = _SCHEME.match(address)
    if has_scheme and not address.lower().startswith(("http:", "https:")):
        raise ValueError("Only http and https addresses can be read.")
    address = address if has_scheme else "https://" + address.removeprefix("//")
    if re.match(r"\w+://[^/?#]*@", address):
        raise ValueError("An email address, or an address with a user name or password in it, cannot be used.")
    url = web_url(address)
    if not url or not (has_scheme or re.match(r"https://(?:localhost\b|\[|[^/?#.]+\.[^/?#.])", url)):
        raise ValueError("This is not a web address, such as https://blog.example/feed.")
    return url
