"""Queues the pages of a blog's newest posts, which is all that is read of the posts from before its first visit."""

from datetime import datetime

from django.db.models.functions import Right

from aggregator.core.text import shorten
from aggregator.feeds.entries import MAX_STAND_IN_TITLE_LENGTH
from aggregator.feeds.html.excerpts import ExcerptContext
from aggregator.feeds.html.text import plain_text
from aggregator.feeds.summaries import TextSource, judge_summary
from aggregator.models import Blog, Post
from aggregator.rules.schedule.pages import needs_page

NEWEST_POSTS = 20
JUDGED_CHARACTERS = 20_000  # The end of a post is what shows whether it is whole.


def queue_newest(blog: Blog, now: datetime) -> None:
    """Makes the pages of a locked blog's newest posts due, if they are needed and have never been tried."""
    newest = blog.posts.filter(visible=True).order_by("-listed_at", "-pk")
    newest_ids = list(newest.values_list("pk", flat=True)[:NEWEST_POSTS])
    untried = Post.objects.filter(pk__in=newest_ids, page__isnull=True, page_due_at=None)
    needing_ids = [post.pk for post in untried.defer(*Post.TEXTS) if _needs_page(post, blog)]
    Post.objects.filter(pk__in=needing_ids).update(page_due_at=now)


def _needs_page(post: Post, blog: Blog) -> bool:
    """Where `is_summary` is unknown, `is_sensitive` may never have been set, so the post's text must show both."""
    is_summary = post.is_summary
    # Only a post with no title of its own can have a content warning.
    if is_summary is None and post.title == shorten(post.excerpt, MAX_STAND_IN_TITLE_LENGTH):
        return False
    if is_summary is None and post.image_url:
        stored = Post.objects.filter(pk=post.pk)
        html = stored.values_list(Right("content_html", JUDGED_CHARACTERS), flat=True).get()
        context = ExcerptContext(post.title, blog.name, blog.url, (post.url,), post.url)
        is_summary = judge_summary(html, plain_text(html), TextSource.DESCRIPTION, context)
    return needs_page(post.url, is_summary, post.image_url, post.is_sensitive)
