"""Hides, restores, releases and erases posts, with all that follows for their copies."""

from django.db.models import QuerySet

from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict
from aggregator.models import Post
from aggregator.models.transitions import Event
from aggregator.store.changelog.recording import Recorder
from aggregator.store.posts import articles, batches, blog_work, takedowns, visibility


def apply_to_post(post_id: int, event: Event) -> None:
    """Applies an event to a post, and updates its copies in the same transaction. Doing so twice changes nothing."""
    with articles.locked(post_id) as article:
        post = article.posts.defer(*Post.TEXTS).get(pk=post_id)
        post.blog = article.blogs[post.blog_id]
        if event == Event.RESTORE and post.state == Post.State.ERASED:
            raise Conflict("This post has been erased, which cannot be undone.", Code.POST_ERASED)
        if event == Event.RESTORE and post.state != Post.State.HIDDEN:
            _overrule(post, article.log)
        else:
            visibility.apply_event(post.blog, [post.pk], event, article.log)
    blog_work.catch_up()


def apply_to_posts(posts: QuerySet[Post], event: Event) -> None:
    """Applies an event to many posts, in batches. Posts to which the event cannot happen stay as they are."""
    for blog_id in set(posts.values_list("blog_id", flat=True)):
        batches.in_batches(blog_id, posts, lambda blog, ids, log: visibility.apply_event(blog, ids, event, log))
    blog_work.catch_up()


def _overrule(post: Post, log: Recorder) -> None:
    """Restores a post that only a rule hides, in such a way that the rule leaves it alone."""
    for takedown in takedowns.reaching(post, takedowns.possibly_about([post])):
        if takedown.post_id and takedown.event == Event.HIDE:
            raise Conflict(f"This post is hidden with its original, post {takedown.post_id}. Restore that.")
        takedowns.spare(takedown, post)
    if post.set_aside == Post.SetAside.STRAY:
        # Staff say that the post is the blog's own, so it counts as having come from the blog's first feed.
        post.feed_number = 0
        post.save(update_fields=["feed_number"])
    visibility.set_aside(post.blog, [post.pk], "", log)
