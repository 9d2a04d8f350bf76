"""Putting stored HTML through the sanitiser again whenever that changes, so that its fixes reach old posts."""

from django.utils import timezone

from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.steps import run
from aggregator.feeds.html import sanitising
from aggregator.models import Post
from aggregator.sandbox import lanes
from aggregator.store.changelog.catching_up import Pass
from aggregator.store.changelog.recording import recording
from aggregator.store.posts import batches, indexing


def resanitise_posts() -> None:
    Pass("resanitising", sanitising.VERSION, 500).run(_resanitise)


def _resanitise(ids: list[int]) -> None:
    for posts in batches.with_content(Post.objects.filter(pk__in=ids)):
        for post, html in zip(posts, sanitised([post.content_html for post in posts]), strict=True):
            if html != post.content_html:
                _replace(post, html)


def sanitised(texts: list[str]) -> list[str]:
    try:
        return run(lanes.call(lanes.SandboxUsage(), sanitising.sanitise_again, texts))
    except lanes.TooCostly:
        if len(texts) == 1:
            return [sanitising.text_only(texts[0])]
        return [html for text in texts for html in sanitised([text])]


def _replace(seen: Post, html: str) -> None:
    """Unless a poll has rewritten the post meanwhile."""
    with recording() as log:
        for post in batches.under_lock([seen.pk], Post.objects.filter(content_html=seen.content_html)):
            save_fields(post, content_html=html, updated_at=timezone.now())
            indexing.reindex([(post, indexing.words_of(post))])
            log.post_updated(post)
