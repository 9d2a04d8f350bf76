"""Gives each post of a page a snippet, which shows why a search found it."""

from collections.abc import Sequence
from typing import Any

from django.db.models.functions import Left

from aggregator.feeds.html.text import plain_text
from aggregator.models import Post
from aggregator.rules.terms.queries import Search
from aggregator.rules.terms.search_text import whole_text
from aggregator.rules.terms.snippets import Snippet, snippet
from aggregator.store.posts import page_texts

MAX_HTML_CHARACTERS = 1_200_000  # This much HTML is read for a page, shared equally among its posts.
COLUMNS = ("pk", "html", "title", "tags", "author", "language", "feed_values")
NO_SNIPPET = Snippet("", [])


def add_snippets(posts: Sequence[Any], search: Search) -> None:
    """Sets `snippet` and `snippet_matches` on each post."""
    max_characters = MAX_HTML_CHARACTERS // max(len(posts), 1)
    stored = Post.objects.filter(pk__in=[post.pk for post in posts])
    with_html = stored.annotate(html=Left("content_html", max_characters))
    rows: list[Any] = list(with_html.values_list(*COLUMNS, named=True))
    completed_ids = [row.pk for row in rows if row.feed_values]  # Only these can have text from their pages.
    texts_of_pages = page_texts.texts_for_snippets(completed_ids, max_characters)
    snippets = {}
    for row in rows:
        text = whole_text(plain_text(row.html), texts_of_pages.get(row.pk, ""))
        other_texts = [row.title, ", ".join(row.tags), row.author]
        snippets[row.pk] = snippet(search, text, other_texts, row.language)
    for post in posts:
        post.snippet, post.snippet_matches = snippets.get(post.pk, NO_SNIPPET)
