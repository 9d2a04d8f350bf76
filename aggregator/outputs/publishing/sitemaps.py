"""Writes sitemaps and robots.txt, for the static site and the served one alike."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from math import ceil
from typing import NamedTuple
from xml.sax.saxutils import escape

# The protocol allows 50,000. A part of this size also fits the gateway's cache.
MAX_URLS_IN_A_PART = 5000
NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


class Location(NamedTuple):
    url: str
    changed_at: datetime | None = None


def part_numbers(locations: Sequence[Location]) -> range:
    """Returns the numbers of the sitemap's parts. It has none if one file holds it all."""
    count = ceil(len(locations) / MAX_URLS_IN_A_PART)
    return range(1, count + 1) if count > 1 else range(0)


def name_of_part(number: int) -> str:
    return f"sitemap-part-{number}.xml"


def write_sitemap(locations: Sequence[Location], folder_url: str) -> bytes:
    """Returns the whole sitemap, or the index of its parts if it has any. They stand beside it in the folder."""
    if numbers := part_numbers(locations):
        return _write("sitemapindex", "sitemap", [Location(folder_url + name_of_part(number)) for number in numbers])
    return _write("urlset", "url", locations)


def write_part(locations: Sequence[Location], number: int) -> bytes:
    return _write("urlset", "url", locations[(number - 1) * MAX_URLS_IN_A_PART : number * MAX_URLS_IN_A_PART])


def write_robots(sitemap_url: str, closed_paths: Sequence[str] = ()) -> bytes:
    lines = ["User-agent: *"]
    lines += [f"Disallow: {path}" for path in closed_paths] or ["Allow: /"]
    if sitemap_url:
        lines += ["", f"Sitemap: {sitemap_url}"]
    return "".join(f"{line}\n" for line in lines).encode()


def _write(root: str, element: str, locations: Iterable[Location]) -> bytes:
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', f'<{root} xmlns="{NAMESPACE}">']
    for url, changed_at in locations:
        lastmod = f"<lastmod>{changed_at.isoformat(timespec='seconds')}</lastmod>" if changed_at else ""
        lines.append(f"<{element}><loc>{escape(url)}</loc>{lastmod}</{element}>")
    lines.append(f"</{root}>\n")
    return "\n".join(lines).encode()
