"""Replaces frames, scripts and drawings, which cannot be shown safely, with a link or a description.

Each replacement has a `data-embed` attribute that says what kind of thing stood there.
"""

import re

from aggregator.core.text import clean_line, shorten
from aggregator.core.urls import web_url
from aggregator.feeds.html import images
from aggregator.feeds.html.formulas.marked import tex_element
from aggregator.feeds.html.lazy_images import source_url
from aggregator.feeds.html.tokens import TAG, parse_attributes
from aggregator.feeds.html.tree import Node, all_attributes, ancestors, attribute, new_element, remove

EMBEDDING_TAGS = ("iframe", "embed", "oembed", "object", "script", "svg", "canvas", "lite-youtube", "lite-vimeo")
EMBED_KIND = re.compile("frame|gist|script|object|drawing")

_MAX_LABEL_LENGTH = 300
_MAX_ICON_PIXELS = 64
# These scripts draw one thing, and most have a page at much the same address. Any other script is dropped.
_EMBEDDING_SCRIPT = re.compile(
    r"""
    # The page is the script's address without ".js".
    (?P<page>https?://(?:(?P<gist>gist\.github\.com)/[^?#]+|asciinema\.org/a/\w+|[^?#]+/snippets/\d+))\.js(?:\?|\Z)
    # The page is the script's address without the folder that means "embed".
    | (?P<in_embed_folder>https?://(?:pastebin\.com/embed_js/|jsfiddle\.net/|ideone\.com/e\.js/).+)
    # No page is known, but "/embed/" and a number show that the script draws one thing.
    | (?P<other>[^?#]+/embed/[\w/-]{0,100}?\d{3}.*)
    """,
    re.VERBOSE,
)
_EMBED_FOLDER = re.compile(r"/(?:embed_js|e\.js|embed)/")
_VIEW_BOX_NUMBER = re.compile(r"[0-9]{1,5}(?:\.[0-9]+)?")
_PLAYER_URLS = {
    "lite-youtube": "https://www.youtube.com/embed/{}",
    "lite-vimeo": "https://player.vimeo.com/video/{}",
}


def replace_embeds(body: Node, base: str, post_url: str) -> None:
    for node in body.css(",".join(EMBEDDING_TAGS)):
        if node.tag in ("svg", "canvas"):
            _replace_drawing(node, post_url)
        elif node.tag == "script":
            _replace_script(node, base)
        else:
            _replace_frame(node, base)


def replace_inline_images(body: Node, base: str, post_url: str) -> None:
    """Replaces each image whose bytes are in its address with its description. Such images are too large to store."""
    for node in body.css('img[src^="data:" i][alt]'):
        image = all_attributes(node)
        is_icon = 0 < max(images.stated_sizes(image), default=0) <= _MAX_ICON_PIXELS
        is_in_picture = node.parent is not None and node.parent.tag == "picture"
        if image["alt"].strip() and not (is_icon or is_in_picture or source_url(image, base)):
            is_in_link = any(parent.tag == "a" for parent in ancestors(node, 2))
            _replace_with_placeholder(node, "drawing", image["alt"], "" if is_in_link else post_url)


def _replace_frame(node: Node, base: str) -> None:
    attributes = all_attributes(node)
    label = attribute(node, "title")
    if node.tag == "object":
        if node.css_first("embed,iframe,img,video"):
            return  # The object's fallback shows the same thing, in an element that can be kept or replaced.
        movie = node.css_first('param[name="movie" i]')
        attributes["src"] = attribute(movie, "value") if movie else attributes.get("data", "")
        label = label or node.text()
    elif node.tag == "oembed":  # CKEditor writes this, for a script to fill in.
        attributes["src"] = attributes.get("url", "")
    elif node.tag in _PLAYER_URLS and attributes.get("videoid"):
        attributes["src"] = _PLAYER_URLS[node.tag].format(attributes["videoid"])

    url = source_url(attributes, base)
    if not url and node.tag == "iframe":
        # Medium writes a frame with no address and no size, around a link to what it would have shown.
        attributes = {"src": _first_link_in(node.text() or attributes.get("srcdoc", ""))}
        url = source_url(attributes, base)
    if url and not images.is_tracker(attributes, url) and not images.is_share_url(url):
        kind = "object" if node.tag in ("object", "embed") else "frame"
        _replace_with_placeholder(node, kind, label, url)


def _first_link_in(html: str) -> str:
    links = (parse_attributes(tag["rest"]).get("href") for tag in TAG.finditer(html) if tag["name"].lower() == "a")
    return next(filter(None, links), html.strip() if html.strip().startswith("http") else "")


def _replace_script(node: Node, base: str) -> None:
    if attribute(node, "type").startswith("math/tex"):  # MathJax keeps its formulas in such scripts.
        formula = node.text().strip().removeprefix("% <![CDATA[").removesuffix("%]]>").strip()
        node.replace_with(tex_element(node, formula, is_display="display" in attribute(node, "type")))
        return
    script = _EMBEDDING_SCRIPT.match(web_url(attribute(node, "src"), base))
    if not script:
        return
    if script["in_embed_folder"]:
        url = _EMBED_FOLDER.sub("/", script["in_embed_folder"])
    else:
        url = script["page"] or script["other"]
    kind = "gist" if script["gist"] else "script"
    _replace_with_placeholder(node, kind, "", url)


def _replace_drawing(node: Node, post_url: str) -> None:
    """Replaces an `svg` or a `canvas` with a link to the post, since a drawing has no address of its own."""
    if _is_icon(node):
        remove(node)
        return
    descriptions = [child.text() for child in node.iter() if child.tag in ("title", "desc")]
    label = " ".join(descriptions) or attribute(node, "aria-label")
    if not label and node.tag == "canvas":
        label = node.text()
    _replace_with_placeholder(node, "drawing", label, post_url)


def _is_icon(node: Node) -> bool:
    if attribute(node, "aria-hidden") == "true" or "icon" in attribute(node, "class"):
        return True
    if any(parent.tag in ("a", "button") for parent in ancestors(node, 2)):
        return True
    sizes = images.stated_sizes(all_attributes(node)) or _VIEW_BOX_NUMBER.findall(attribute(node, "viewBox"))
    is_small = bool(sizes) and max(map(float, sizes)) <= _MAX_ICON_PIXELS
    return is_small and not node.css_first("title,desc,text")


def _replace_with_placeholder(node: Node, kind: str, label: str, url: str) -> None:
    text = shorten(clean_line(label), _MAX_LABEL_LENGTH)
    if url:
        node.replace_with(new_element(node, "a", text or url, {"href": url, "data-embed": kind}))
    elif text:
        node.replace_with(new_element(node, "span", text, {"data-embed": kind}))
