"""What cannot be shown safely leaves a link or its description, with `data-embed` to say what it was."""

import re

from aggregator.core.text import clean_line, shorten
from aggregator.core.urls import web_url
from aggregator.feeds.html import images
from aggregator.feeds.html.tree import Node, ancestors, attribute, element, remove

KIND = re.compile("frame|gist|script|object|drawing")

_LONGEST_LABEL = 300
_ICON = 64  # pixels
# Scripts that draw one thing, most with a page at much the same address. Any other script is dropped.
_DRAWN_BY_SCRIPT = re.compile(
    r"(?P<page>https?://(?:(?P<gist>gist\.github\.com)/[^?#]+|asciinema\.org/a/\w+|[^?#]+/snippets/\d+))\.js(?:\?|\Z)"
    r"|(?P<whole>https?://(?:pastebin\.com/embed_js/|jsfiddle\.net/|ideone\.com/e\.js/).+)"
    r"|(?P<other>[^?#]+/embed/[\w/-]{0,100}?\d{3}.*)"
)
_PAGE_OF_PLAYER = {
    "lite-youtube": "https://www.youtube.com/embed/{}",
    "lite-vimeo": "https://player.vimeo.com/video/{}",
}


def replace_embeds(body: Node, base: str, post_url: str) -> None:
    for node in body.css("iframe,embed,object,script,svg,canvas,lite-youtube,lite-vimeo"):
        if node.tag in ("svg", "canvas"):
            _replace_drawing(node, post_url)
        elif node.tag == "script":
            _replace_script(node, base)
        else:
            _replace_frame(node, base)


def _replace_frame(node: Node, base: str) -> None:
    found, label = images.described(node), attribute(node, "title")
    if node.tag == "object":
        if node.css_first("embed,iframe,img,video"):  # which is the same thing again, in a form that we can keep
            return
        movie = node.css_first('param[name="movie" i]')
        found["src"], label = attribute(movie, "value") if movie else found.get("data", ""), label or node.text()
    elif node.tag in _PAGE_OF_PLAYER and found.get("videoid"):
        found["src"] = _PAGE_OF_PLAYER[node.tag].format(found["videoid"])
    url = images.source(found, base)
    if url and not images.is_counter(found, url) and not images.is_share_address(url):
        _leave(node, "object" if node.tag in ("object", "embed") else "frame", label, url)


def _replace_script(node: Node, base: str) -> None:
    if attribute(node, "type").startswith("math/tex"):  # MathJax's way to hold a formula
        formula = node.text().strip().removeprefix("% <![CDATA[").removesuffix("%]]>").strip()
        node.replace_with(element(node, "code", formula, {"class": "language-latex"}))
    elif drawn := _DRAWN_BY_SCRIPT.match(web_url(attribute(node, "src"), base)):
        page = drawn["page"] or drawn["other"] or re.sub(r"/(?:embed_js|e\.js|embed)/", "/", drawn["whole"])
        _leave(node, "gist" if drawn["gist"] else "script", "", page)


def _replace_drawing(node: Node, post_url: str) -> None:
    """It has no address of its own, so it links to the post."""
    parts = [child.text() for child in node.iter() if child.tag in ("title", "desc")]
    label = " ".join(parts) or attribute(node, "aria-label") or (node.text() if node.tag == "canvas" else "")
    if _is_icon(node):
        remove(node)
    else:
        _leave(node, "drawing", label, post_url)


def _is_icon(node: Node) -> bool:
    sizes = images.sizes(images.described(node)) or re.findall(r"[0-9]{1,5}(?:\.[0-9]+)?", attribute(node, "viewBox"))
    is_small = bool(sizes) and max(map(float, sizes)) <= _ICON and not node.css_first("desc,text")
    is_on_control = any(parent.tag in ("a", "button") for parent in ancestors(node, 2))
    is_marked = attribute(node, "aria-hidden") == "true" or "icon" in attribute(node, "class")
    return is_marked or is_on_control or (is_small and not node.css_first("title"))


def _leave(node: Node, kind: str, label: str, url: str) -> None:
    if text := shorten(clean_line(label), _LONGEST_LABEL) or url:
        marks = {"href": url, "data-embed": kind} if url else {"data-embed": kind}
        node.replace_with(element(node, "a" if url else "span", text, marks))
