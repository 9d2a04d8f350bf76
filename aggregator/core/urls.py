"""Reads web addresses, as feeds write them and as people type them."""

import re
from urllib.parse import quote, urljoin, urlsplit

import idna

from aggregator.core.text import clean_line, without_controls

MAX_URL_LENGTH = 2000
MAX_PORT = 65535

# This matches the start of an http or https address. Its groups are the scheme, the host and the port.
_ORIGIN = re.compile(
    r"(https?)://((?:[^\s\x00-\x2c/:-@\[-^`{-\x7f]++|\[[0-9a-f:.]++\]))(?::([0-9]{0,5}))?(?=[/?#]|\Z)", re.IGNORECASE
)
# A colon that only digits follow begins a port, as in localhost:8000, and so ends no scheme.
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
    """Returns `raw` as an absolute http(s) address with no password in it, or "" where it cannot be one."""
    url = raw.strip()
    if not url.isprintable():
        url = re.sub(r"[\t\r\n]", "", without_controls(url)).strip()
    if not url or len(url) > MAX_URL_LENGTH:
        return ""
    try:
        if not _SCHEME.match(url):
            url = f"https://{url}" if re.match(r"www\.[\w-]+\.\w", url) else _joined(base, url)
        origin = _ORIGIN.match(url)
        if not origin:
            return ""
        scheme, host, port = origin.groups()
        if int(port or 0) > MAX_PORT or not host.strip("."):
            return ""
        if host.startswith("[") or not host.isascii():
            urlsplit(url)  # This raises ValueError for a bad IPv6 address, or for Unicode that stands for a / or an @.
    except ValueError:
        return ""
    rest = _UNSAFE.sub(lambda unsafe: quote(unsafe[0]), url[len(scheme) :])
    url = scheme.lower() + rest
    return url if len(url) <= MAX_URL_LENGTH else ""


def _joined(base: str, reference: str) -> str:
    origin = _ORIGIN.match(base)
    if not origin:
        return urljoin(base, reference)
    # Most relative links start at the root, and urljoin takes five times as long over them.
    if reference.startswith("/") and not reference.startswith("//") and "/." not in reference:
        return origin[0] + reference
    scheme, host, _ = origin.groups()
    if reference.startswith(f"{host}/"):  # Only the scheme was left out.
        return f"{scheme}://{reference}"
    return urljoin(base, reference)


def is_tracking(name: str) -> bool:
    """Says whether a query parameter of this name only marks a campaign."""
    return bool(_TRACKING.match(name))


def without_tracking(url: str) -> str:
    """Drops campaign parameters, and leaves every other character as written."""
    address, hash_mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    pairs = query.split("&")
    kept = [pair for pair in pairs if not _TRACKING.match(pair)]
    if len(kept) < len(pairs):
        address = f"{path}?{'&'.join(kept)}" if any(kept) else path
    if "=" in fragment and _TRACKING.match(fragment):
        return address
    return address + hash_mark + fragment


def ascii_host(host: str) -> str:
    """Returns an international name as DNS spells it, by IDNA2008. A name with no such spelling stays as it is."""
    try:
        return host if host.isascii() else idna.encode(host, uts46=True).decode()
    except idna.IDNAError:
        return host


def header_links(header: str) -> list[dict[str, str]]:
    """Returns each link of a Link header (RFC 8288), as the attributes that it would have in a page."""
    links = []
    for href, parameters in _HEADER_LINK.findall(header):
        link = {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(parameters)}
        link["href"] = href
        links.append(link)
    return links


def typed_address(raw: str) -> str:
    """Returns the address that a person means. Raises ValueError, with the reason, where there is none."""
    address = clean_line(raw).strip("<>\"'“”‘’ \u200b\u200e\u200f")
    if not address:
        raise ValueError("The address is empty.")
    if " " in address:
        raise ValueError("A web address has no spaces in it.")
    if len(address) > MAX_URL_LENGTH:
        raise ValueError(f"The address is longer than {MAX_URL_LENGTH:,} characters.")
    address = re.sub(r"(?i)^feed:(?://)?", "", address)
    address = re.sub(r"(?i)^(https?)(?::/*|//)", r"\1://", address)
    has_scheme = _SCHEME.match(address)
    if has_scheme and not address.lower().startswith(("http:", "https:")):
        raise ValueError("Only http and https addresses can be read.")
    if not has_scheme:
        address = "https://" + address.removeprefix("//")
    if re.match(r"\w+://[^/?#]*@", address):
        raise ValueError("An email address, or an address with a user name or password in it, cannot be used.")
    url = web_url(address)
    has_likely_host = re.match(r"https://(?:localhost\b|\[|[^/?#.]+\.[^/?#.])", url)
    if not url or not (has_scheme or has_likely_host):
        raise ValueError("This is not a web address, such as https://blog.example/feed.")
    return url
