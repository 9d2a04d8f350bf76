"""Posts entering and leaving public view."""

from collections.abc import Iterable

from django.db.models import Count, Max, Q, QuerySet

from aggregator.changelog.recording import Recorder, Type, recording
from aggregator.models import Blog, Post
from aggregator.site import mirror


def hide(posts: QuerySet[Post]) -> None:
    """The rows stay, so the feed's entries are still recognised and do not come back as new posts."""
    mirror.refuse()
    set_state(posts, Post.State.HIDDEN)


def restore(posts: QuerySet[Post]) -> None:
    mirror.refuse()
    set_state(posts, Post.State.PUBLIC)


def set_state(posts: QuerySet[Post], state: Post.State) -> None:
    for blog_id in set(posts.values_list("blog_id", flat=True)):
        with recording() as log:
            for blog in Blog.objects.select_for_update().filter(pk=blog_id):
                blog.posts.filter(pk__in=posts.filter(blog=blog).values("pk")).update(state=state, check_at=None)
                publish(blog, log)


def publish(blog: Blog, log: Recorder) -> None:
    """Brings what is visible into line with the states of a locked blog and its posts."""
    public = Q(state=Post.State.PUBLIC) if blog.is_public else Q(pk__in=[])
    for change, posts in (
        (Type.POST_REMOVED, blog.posts.filter(visible=True).exclude(public)),
        (Type.POST_CREATED, blog.posts.filter(public, visible=False)),
    ):
        log.posts(change, blog.pk, posts.order_by("pk").values_list("pk", flat=True))
        posts.update(visible=change == Type.POST_CREATED)
    recount(blog)


def delete(blog: Blog, post_ids: Iterable[int], log: Recorder) -> None:
    ids = list(post_ids)
    for start in range(0, len(ids), 2000):
        posts = blog.posts.filter(pk__in=ids[start : start + 2000])
        log.posts(Type.POST_REMOVED, blog.pk, posts.filter(visible=True).values_list("pk", flat=True))
        posts.only("pk", "blog_id").delete()
    recount(blog)


def recount(blog: Blog) -> None:
    totals = blog.posts.filter(visible=True).aggregate(count=Count("pk"), last=Max("listed_at"))
    blog.post_count, blog.last_post_at = totals["count"], totals["last"]
    blog.save(update_fields=["post_count", "last_post_at"])
