"""Lists of blogs: OPML, a Planet's config.ini, or one address a line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace

from w3lib.encoding import html_to_unicode

from aggregator.blogrolls.opml import read_opml, write_opml
from aggregator.blogrolls.results import BlogList, Finding, ListedBlog, ListError, Skipped
from aggregator.core.text import clean_line, shorten
from aggregator.core.urls import typed_address, web_url
from aggregator.feeds.html.text import headline
from aggregator.feeds.languages import primary_tag

__all__ = ["BlogList", "ListError", "ListedBlog", "Skipped", "read_list", "write_opml"]

LARGEST_LIST = 10 * 1024 * 1024
LONGEST_NAME = 200
LONGEST_GROUP = 100
LONGEST_DESCRIPTION = 300

_NO_LIST = "This is not a list of blogs. Give an OPML file, a Planet config.ini, or one address a line."
_OPML = re.compile(r"<(?:opml|outline)[\s/>]", re.IGNORECASE)
_OTHER_MARKUP = re.compile(r"\s*+(?:\{|<(?:[?!]|(?:html|head|body|rss|feed|rdf:rdf)[\s>]))", re.IGNORECASE)
_SECTION = re.compile(r"\[(.*)\](?:\s*+[#;].*)?")
_OPTION = re.compile(r"([\w -]++)[=:](?!//)\s*+(.*)")
_SETTINGS = re.compile(r"planet|default|.*\.(?:tmpl|xslt|py|plugin|genshi|dj|sed)(?:[?>].*)?", re.IGNORECASE)


def read_list(data: bytes) -> BlogList:
    """Each line or outline that names a blog is in the result, among the blogs or the skipped."""
    if len(data) > LARGEST_LIST:
        raise ListError("The list is larger than 10 MB.")
    _, text = html_to_unicode(None, data)
    text = re.sub(r"\r\n?", "\n", text)
    if _OPML.search(text):
        return _gather(read_opml(text))
    if _OTHER_MARKUP.match(text) or "\0" in text:
        raise ListError(_NO_LIST)
    numbered = enumerate(map(clean_line, text.split("\n")), 1)
    lines = [(number, line) for number, line in numbered if line and not line.startswith(("#", ";"))]
    is_planet = any(_SECTION.fullmatch(line) and ("://" in line or line.lower() == "[planet]") for _, line in lines)
    found = _gather(_read_planet(lines) if is_planet else _read_lines(lines))
    if not found.blogs and not is_planet:
        raise ListError(_NO_LIST)
    return found


def _read_lines(lines: list[tuple[int, str]]) -> Iterator[Finding]:
    for number, line in lines:
        address = re.sub(r"^(?:[-*•]|\d+[.)]) ", "", line).partition(" #")[0]
        yield number, ListedBlog(address.rstrip(",;"))


def _read_planet(lines: list[tuple[int, str]]) -> Iterator[Finding]:
    """configparser gives no line numbers, and merges or refuses a repeated section."""
    sections: list[tuple[int, str, dict[str, str]]] = [(0, "default", {})]
    for number, line in lines:
        _, heading, options = sections[-1]
        if section := _SECTION.fullmatch(line):
            sections.append((number, section[1].strip(), {}))
        elif option := _OPTION.fullmatch(line):
            options[option[1].strip().lower()] = re.sub(r"""^(["'])(.*)\1$""", r"\2", option[2])
        # Settings such as template_files go on for several lines.
        elif not _SETTINGS.fullmatch(heading) or line.startswith(("[", "http")):
            yield number, f"“{shorten(line, 100)}” is neither a [feed address] nor a setting."
            if line.startswith("["):
                sections.append((number, "default", {}))
    for number, heading, options in sections:
        if "://" in heading or not _SETTINGS.fullmatch(heading):
            about = (options.get(name, "") for name in ("description", "language", "face"))
            yield number, ListedBlog(heading, options.get("name", ""), options.get("link", ""), (), *about)


def _gather(findings: Iterable[Finding]) -> BlogList:
    blogs: dict[str, ListedBlog] = {}
    groups: dict[str, dict[str, None]] = {}
    skipped = []
    for line, found in sorted(findings, key=lambda finding: finding[0]):
        blog = _checked(found) if isinstance(found, ListedBlog) else found
        if isinstance(blog, str):
            skipped.append(Skipped(f"line {line}", blog))
            continue
        url, first = blog.feed_url, blogs.get(blog.feed_url)
        if first and all(group in groups[url] for group in blog.groups):
            skipped.append(Skipped(f"line {line}", f"{url} is already in the list."))
        blogs[url] = replace(blog, **{name: value for name, value in asdict(first).items() if value}) if first else blog
        groups.setdefault(url, {}).update(dict.fromkeys(blog.groups))
    merged = (replace(blog, groups=tuple(groups[url])) for url, blog in blogs.items())
    return BlogList(tuple(merged), tuple(skipped))


def _checked(blog: ListedBlog) -> ListedBlog | str:
    # A space in a line of text means prose, but in the path of a named blog's full address it is only unescaped.
    written = (blog.name and web_url(blog.feed_url)) or blog.feed_url
    try:
        feed_url = typed_address(written)
    except ValueError as error:
        return f"“{shorten(clean_line(blog.feed_url), 100)}”: {error}"
    groups = (shorten(clean_line(group), LONGEST_GROUP) for group in blog.groups)
    name = shorten(clean_line(blog.name), LONGEST_NAME)
    site_url = web_url(blog.site_url)
    return ListedBlog(
        feed_url,
        name,
        "" if site_url == feed_url else site_url,  # as readers write it where they know no other
        tuple(filter(None, groups)),
        shorten(headline(blog.description[:10_000]), LONGEST_DESCRIPTION),
        primary_tag(blog.language),
        web_url(blog.image_url),
    )
