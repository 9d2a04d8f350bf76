"""Rebuilds a post's HTML as its author meant it to look, ready to be sanitised."""

from dataclasses import dataclass

from aggregator.feeds.html import controls, images
from aggregator.feeds.html.addresses import link_addresses, may_hold_address
from aggregator.feeds.html.code import tidy_code
from aggregator.feeds.html.comment_counts import CommentCount, take_comment_count
from aggregator.feeds.html.complexity import is_too_complex
from aggregator.feeds.html.embeds import EMBEDDING_TAGS, replace_embeds, replace_inline_images
from aggregator.feeds.html.emoji import replace_emoji
from aggregator.feeds.html.emphasis import keep_emphasis
from aggregator.feeds.html.footnotes import rename_link_targets
from aggregator.feeds.html.formulas.marked import PICTURE_MARK, keep_marked_formulas
from aggregator.feeds.html.headings import remove_heading_marks
from aggregator.feeds.html.hidden import remove_hidden
from aggregator.feeds.html.lazy_images import Image
from aggregator.feeds.html.mathml import rewrite_as_core, without_prefixes
from aggregator.feeds.html.noscript import reveal_noscript
from aggregator.feeds.html.sanitising import sanitise, text_only
from aggregator.feeds.html.shortcodes import remove_shortcodes
from aggregator.feeds.html.signs import Signs
from aggregator.feeds.html.spacing import keep_spacing
from aggregator.feeds.html.text import HEADING_TAGS
from aggregator.feeds.html.tree import Node, attribute, new_element, parse_body, parse_style, remove

_PASSWORD_FORM_SELECTOR = 'form.post-password-form,form[action*="postpass"],[name=post_password]'
_HIDING_TAGS = ("script", "dialog", "datalist", "noembed", "noframes")


@dataclass(frozen=True, slots=True)
class Content:
    """Holds a post's parsed HTML, which is not yet safe to show, and what was learnt while tidying it."""

    body: Node
    pictures: list[Image]  # These images could illustrate the post. They are in the document's order.
    target_ids: set[str]  # The post's links to itself, such as footnotes, lead to these ids.
    hidden_texts: list[str]  # Each is the start of a hidden text that was removed.
    comments: CommentCount  # The post's footer stated this.
    asks_for_password: bool
    has_players: bool  # The post has an `audio` or a `video` element.
    has_marked_formulas: bool  # The post has MathML, a picture of a formula, or TeX that its markup names as such.

    def safe_html(self, base: str) -> str:
        return sanitise(self.body.inner_html or "", base, self.target_ids)

    def fold_behind_warning(self) -> str:
        """Folds a post that has a content warning into a `details` element. Returns the warning, or "" if it has none.

        Mastodon and similar servers write `<p><strong>Label</strong> warning</p><hr>`, and then the text to hide.
        Others write the `details` element themselves.
        """
        children = list(self.body.iter(include_text=True, skip_empty=True))
        if children and children[0].tag == "details":
            return _fold_into(children[0], children[1:])
        if len(children) < 2:
            return ""
        paragraph, rule, *folded = children
        if paragraph.tag != "p" or rule.tag != "hr":
            return ""
        label = paragraph.first_child
        if not (label and label.tag == "strong" and label.next):
            return ""

        warning = paragraph.text()
        details = new_element(paragraph, "details", "", {})
        summary = new_element(paragraph, "summary", warning, {})
        for node in (summary, *folded):
            details.insert_child(node, move=True)
        remove(rule)
        paragraph.replace_with(details, move=True)
        return warning


def _fold_into(details: Node, following: list[Node]) -> str:
    """Returns the summary of a `details` element that hides all of a post's text, and moves the pictures into it."""
    summary = details.css_first("summary")
    if not summary or "open" in details.attrs or any(node.text().strip() for node in following):
        return ""
    for node in following:
        details.insert_child(node, move=True)
    return summary.text()


def read_content(html: str, base: str, post_url: str = "", seed: str = "") -> Content:
    """Parses and tidies a post's HTML.

    Relative addresses are resolved against `base`. `seed` is any text that differs from post to post: the ids of the
    post's footnotes are derived from it.
    """
    html = without_prefixes(html)
    if is_too_complex(html):
        html = text_only(html)
    body = parse_body(html)
    signs = Signs(html)
    asks_for_password = signs.tag("form", "input") and body.css_first(_PASSWORD_FORM_SELECTOR) is not None

    if signs.tag("noscript"):
        reveal_noscript(body, base)
    may_hide = signs.has_styles or signs.has_classes or signs.text("hidden") or signs.tag(*_HIDING_TAGS)
    hidden_texts = remove_hidden(body) if may_hide else []
    _remove_controls(body, signs)
    has_tex = keep_marked_formulas(body, signs) or (signs.tag("script") and signs.text("math/tex"))
    pictures = _tidy_media(body, signs, base, post_url)
    _keep_what_styles_show(body, signs)

    # The source cannot show what the text holds, because any character may be written as a reference.
    text = body.text()
    if "[" in text:
        remove_shortcodes(body, text)
    if may_hold_address(text):
        link_addresses(body)
    comments = take_comment_count(body, text) if signs.tag("a") else CommentCount()
    target_ids = rename_link_targets(body, base, post_url, seed) if signs.text("#") else set()
    has_players = signs.tag("audio", "video")
    has_formulas = has_tex or signs.tag("math") or any(PICTURE_MARK in picture for picture in pictures)
    return Content(body, pictures, target_ids, hidden_texts, comments, asks_for_password, has_players, has_formulas)


def _remove_controls(body: Node, signs: Signs) -> None:
    if signs.tag("input") or (signs.tag("li") and signs.text("check")):
        controls.write_checkboxes(body)
    has_buttons = signs.tag("button", "form", "clipboard-copy") or signs.text("role=", "role =")
    if has_buttons or signs.in_class("copy", "clipboard", "toolbar", "signup", "subscription-widget"):
        controls.remove_buttons(body)
    if signs.tag("audio", "video"):
        controls.remove_player_labels(body)
    has_headings = signs.tag(*HEADING_TAGS, "dt", "figcaption")
    if has_headings and signs.text("#", "anchor", "aria-hidden"):
        remove_heading_marks(body)


def _tidy_media(body: Node, signs: Signs, base: str, post_url: str) -> list[Image]:
    """Tidies images and embeds, and returns the images that could illustrate the post."""
    pictures = []
    if signs.tag("img", "image", "source", "video", "noscript"):
        replace_emoji(body)
        if signs.text("data:"):
            replace_inline_images(body, base, post_url)
        pictures = images.tidy_images(body, base)
    if signs.tag(*EMBEDDING_TAGS):
        replace_embeds(body, base, post_url)
    return pictures


def _keep_what_styles_show(body: Node, signs: Signs) -> None:
    has_spacing = signs.in_style("white-space") or signs.in_class("cm-content", "codemirror")
    if has_spacing:
        keep_spacing(body)
    if has_spacing or signs.tag("pre"):
        tidy_code(body)
    if signs.in_style("font-weight", "font-style", "font:", "font :", "text-decoration", "vertical-align"):
        keep_emphasis(body)
    if signs.in_style("direction"):
        _keep_text_direction(body)
    if signs.tag("math"):
        rewrite_as_core(body)


def _keep_text_direction(body: Node) -> None:
    """Copies each CSS `direction` into a `dir` attribute, because the sanitiser drops styles."""
    for node in body.css('[style*="direction" i]'):
        direction = parse_style(attribute(node, "style")).get("direction")
        if direction in ("ltr", "rtl"):
            node.attrs["dir"] = direction
