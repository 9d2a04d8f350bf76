"""Turns Markdown that staff wrote into HTML that is safe to put in a page."""

from functools import lru_cache

from markdown_it import MarkdownIt

from aggregator.core.urls import web_url
from aggregator.feeds.html.sanitising import sanitise


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Leaves a link that the sanitiser would empty as it was typed, so that its writer sees the mistake."""
        return bool(web_url(url))


@lru_cache(maxsize=32)
def markdown_to_html(markdown: str) -> str:
    """Reads CommonMark with tables and strikethrough. A line end is kept, and HTML is shown as text."""
    return sanitise(_Parser("js-default", {"breaks": True}).render(markdown), base="")
