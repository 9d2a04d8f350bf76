"""Rebuilds a post's HTML as its author meant it to look, ready to be sanitised."""

from dataclasses import dataclass

from aggregator.feeds.html import images
from aggregator.feeds.html.code import tidy_code
from aggregator.feeds.html.complexity import is_too_complex
from aggregator.feeds.html.embeds import replace_embeds
from aggregator.feeds.html.footnotes import rename_link_targets
from aggregator.feeds.html.hidden import remove_hidden
from aggregator.feeds.html.sanitising import sanitise, text_only
from aggregator.feeds.html.tree import Node, attribute, new_element, parse_body, parse_style, remove


@dataclass(frozen=True, slots=True)
class Content:
    """Holds a post's parsed HTML, which is not yet safe to show, and what was learnt while tidying it."""

    body: Node
    pictures: list[images.Image]  # These images could illustrate the post. They are in the document's order.
    target_ids: set[str]  # The post's links to itself, such as footnotes, lead to these ids.
    hidden_texts: list[str]  # Each is the start of a hidden text that was removed.

    def safe_html(self, base: str) -> str:
        return sanitise(self.body.inner_html or "", base, self.target_ids)

    @property
    def asks_for_password(self) -> bool:
        return self.body.css_first('form.post-password-form,form[action*="postpass"],[name=post_password]') is not None

    def fold_behind_warning(self) -> str:
        """Folds a post that has a content warning into a `details` element. Returns the warning, or "" if it has none.

        Mastodon and similar servers write `<p><strong>Label</strong> warning</p><hr>`, and then the text to hide.
        """
        children = list(self.body.iter(include_text=True, skip_empty=True))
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


def read_content(html: str, base: str, post_url: str = "", seed: str = "") -> Content:
    """Parses and tidies a post's HTML.

    Relative addresses are resolved against `base`. `seed` is any text that differs from post to post: the ids of the
    post's footnotes are derived from it.
    """
    if is_too_complex(html):
        html = text_only(html)
    body = parse_body(html)
    hidden_texts = remove_hidden(body)
    pictures = images.tidy_images(body, base)
    replace_embeds(body, base, post_url)
    tidy_code(body)
    _keep_text_direction(body)
    target_ids = rename_link_targets(body, base, post_url, seed)
    return Content(body, pictures, target_ids, hidden_texts)


def _keep_text_direction(body: Node) -> None:
    """Copies each CSS `direction` into a `dir` attribute, because the sanitiser drops styles."""
    for node in body.css('[style*="direction" i]'):
        direction = parse_style(attribute(node, "style")).get("direction")
        if direction in ("ltr", "rtl"):
            node.attrs["dir"] = direction
