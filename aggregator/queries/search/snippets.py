"""Showing why a search found each post of a page."""

from collections.abc import Sequence
from typing import Any

from django.db.models.functions import Left

from aggregator.feeds.html.text import plain_text
from aggregator.models import Post
from aggregator.rules.terms.queries import Search
from aggregator.rules.terms.snippets import snippet

PAGE_CHARACTERS = 1_200_000  # of HTML, shared among its posts


def add_snippets(posts: Sequence[Any], search: Search) -> None:
    start = Left("content_html", PAGE_CHARACTERS // max(len(posts), 1))
    rows = Post.objects.filter(pk__in=[post.pk for post in posts])
    found = {
        post_id: snippet(search, plain_text(html), [title, ", ".join(tags), author, blog], language)
        for post_id, html, title, tags, author, blog, language in rows.values_list(
            "pk", start, "title", "tags", "author", "blog__name", "language"
        )
    }
    for post in posts:
        post.snippet, post.snippet_matches = found.get(post.pk, ("", []))
