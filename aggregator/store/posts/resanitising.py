"""Puts stored HTML through the sanitiser again whenever that changes, so that its fixes reach old posts.

The same walk writes out the TeX in excerpts that older versions stored.
"""

from aggregator.core.steps import run
from aggregator.feeds.entries import MAX_EXCERPT_LENGTH, text_to_html
from aggregator.feeds.html import sanitising
from aggregator.feeds.html.formulas.excerpts import mended_excerpt
from aggregator.models import Post
from aggregator.sandbox import lanes
from aggregator.store.changelog.catching_up import PostWalk
from aggregator.store.changelog.recording import recording
from aggregator.store.posts import batches, indexing

POSTS_PER_STEP = 500
EXCERPTS_VERSION = 1  # Raise this number whenever `mended_excerpt` mends more.


def resanitise_posts() -> None:
    version = f"{sanitising.SANITISER_VERSION}, excerpts {EXCERPTS_VERSION}"
    PostWalk("resanitising", version, POSTS_PER_STEP).run(_resanitise)


def _resanitise(ids: list[int]) -> None:
    for posts in batches.with_content(Post.objects.filter(pk__in=ids), "excerpt"):
        texts = sanitised([post.content_html for post in posts])
        for post, html in zip(posts, texts, strict=True):
            excerpt = mended_excerpt(post.excerpt, html, MAX_EXCERPT_LENGTH)
            if (html, excerpt) != (post.content_html, post.excerpt):
                _replace(post, html, excerpt)


def sanitised(texts: list[str]) -> list[str]:
    """Sanitises HTML in the sandbox. A text that is too costly even by itself loses all its markup."""
    try:
        return run(lanes.call(lanes.SandboxUsage(), sanitising.sanitise_again, texts))
    except lanes.TooCostly:
        if len(texts) == 1:
            return [sanitising.text_only(texts[0])]
        return [sanitised([text])[0] for text in texts]


def _replace(unlocked: Post, html: str, excerpt: str) -> None:
    """Gives a post new HTML and a new excerpt, unless a poll has rewritten the post since it was read."""
    unchanged = Post.objects.filter(content_html=unlocked.content_html, excerpt=unlocked.excerpt)
    with recording() as log:
        for post in batches.under_lock([unlocked.pk], unchanged):
            # Where a blog withholds its texts, the excerpt stands in their place.
            post.content_html = text_to_html(excerpt) if post.withheld_html else html
            post.excerpt = excerpt
            post.save(update_fields=["content_html", "excerpt"])
            indexing.reindex([(post, indexing.words_of(post))])
            log.post_updated(post)
