"""A post's HTML as its author meant it, before it is made safe."""

from dataclasses import dataclass

from aggregator.feeds.html import images
from aggregator.feeds.html.code import tidy_code
from aggregator.feeds.html.embeds import replace_embeds
from aggregator.feeds.html.footnotes import link_within
from aggregator.feeds.html.hidden import remove_hidden
from aggregator.feeds.html.sanitising import sanitise, text_only
from aggregator.feeds.html.tangles import is_tangled
from aggregator.feeds.html.tree import Node, attribute, element, parse, remove, style_of


@dataclass(frozen=True, slots=True)
class Content:
    body: Node
    pictures: list[images.Image]  # that could stand for the post, in order
    ids: set[str]  # of the targets of its own links
    hidden: list[str]  # the starts of texts that were taken out

    def safe_html(self, base: str) -> str:
        return sanitise(self.body.inner_html or "", base, self.ids)

    @property
    def asks_for_password(self) -> bool:
        return self.body.css_first('form.post-password-form,form[action*="postpass"],[name=post_password]') is not None

    def fold_behind_warning(self) -> str:
        """Mastodon and its kin write a bold label, a warning, a rule, and then what they hide. Gives the warning."""
        first, rule, *rest = [*self.body.iter(include_text=True, skip_empty=True), None, None]
        label = first.first_child if first and first.tag == "p" else None
        if not (first and rule and label and label.tag == "strong" and label.next and rule.tag == "hr"):
            return ""
        details, warning = element(first, "details", "", {}), first.text()
        for node in (element(first, "summary", warning, {}), *filter(None, rest)):
            details.insert_child(node, move=True)
        remove(rule)
        first.replace_with(details, move=True)
        return warning


def read_content(html: str, base: str, post_url: str = "", seed: str = "") -> Content:
    body = parse(text_only(html) if is_tangled(html) else html)
    hidden = remove_hidden(body)
    pictures = images.mend_pictures(body, base)
    replace_embeds(body, base, post_url)
    tidy_code(body)
    for node in body.css('[style*="direction" i]'):
        if (direction := style_of(attribute(node, "style")).get("direction")) in ("ltr", "rtl"):
            node.attrs["dir"] = direction
    return Content(body, pictures, link_within(body, base, post_url, seed), hidden)
