"""Putting stored HTML through the sanitiser again whenever that changes, so that its fixes reach old posts."""

from datetime import timedelta
from itertools import accumulate

from django.db.models.functions import Length
from django.utils import timezone

from aggregator.changelog.recording import recording
from aggregator.core.bulk_rows import save_fields
from aggregator.core.steps import run
from aggregator.core.stopping import stopping
from aggregator.core.words import post_words
from aggregator.feeds.html import sanitising
from aggregator.feeds.html.text import plain_text
from aggregator.models import Blog, Post
from aggregator.posts import indexing
from aggregator.sandbox import lanes
from aggregator.site import job_state

JOB = "resanitising"  # its state: the sanitiser's `version`, and the id `before` which posts have yet to be done
LEASE = timedelta(minutes=2)
MOST_POSTS, MOST_CHARACTERS = 500, 300_000  # at a time, since polls share the sandbox


def resanitise_posts() -> None:
    """From the newest back, since those are the ones being read. It goes on from where it was after a restart."""
    if _next_id() is None:
        return
    with job_state.exclusive(JOB, LEASE) as mine:
        while mine and not stopping.is_set() and (before := _next_id()):
            posts = _batch(before)
            for post, html in zip(posts, _sanitised([post.content_html for post in posts]), strict=True):
                if html != post.content_html:
                    _replace(post, html)
            job_state.remember(JOB, version=sanitising.VERSION, before=posts[-1].pk if posts else None)
            job_state.hold(JOB, LEASE)


def _next_id() -> int | None:
    state = job_state.state_of(JOB)
    return state["before"] if state.get("version") == sanitising.VERSION else 2**62


def _batch(before: int) -> list[Post]:
    posts = Post.objects.filter(pk__lt=before).order_by("-pk")
    sizes = accumulate(posts.values_list(Length("content_html"), flat=True)[:MOST_POSTS])
    fitting = sum(size <= MOST_CHARACTERS for size in sizes)
    return list(posts.only("blog_id", "content_html")[: max(fitting, 1)])


def _sanitised(texts: list[str]) -> list[str]:
    try:
        return run(lanes.call(lanes.Cost(), sanitising.sanitise_again, texts))
    except lanes.TooCostly:
        if len(texts) == 1:
            return [sanitising.text_only(texts[0])]
        return [html for text in texts for html in _sanitised([text])]


def _replace(seen: Post, html: str) -> None:
    """Unless a poll has rewritten the post meanwhile."""
    text = plain_text(html)
    with recording() as log:
        for blog in Blog.objects.select_for_update().filter(pk=seen.blog_id):
            for post in blog.posts.filter(pk=seen.pk, content_html=seen.content_html):
                save_fields(post, content_html=html, updated_at=timezone.now())
                indexing.reindex([(post, post_words(post.title, post.author, text))], blog)
                log.post_updated(post)
