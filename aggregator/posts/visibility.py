"""Posts entering and leaving public view."""

from collections.abc import Iterable

from django.db.models import Count, F, Max, Q, QuerySet, Sum

from aggregator.changelog.recording import Recorder, Type, recording
from aggregator.core.lookups import among
from aggregator.identity.placement import BOTTOM
from aggregator.models import Blog, Post
from aggregator.models.transitions import BACK, POST_TRANSITIONS, Event

HIDDEN = Post.State.HIDDEN


def apply_to_posts(posts: QuerySet[Post], event: Event) -> None:
    """Those to which the event cannot happen stay as they are."""
    for blog_id in set(posts.values_list("blog_id", flat=True)):
        with recording() as log:
            for blog in Blog.objects.select_for_update().filter(pk=blog_id):
                apply_in_blog(blog, posts, event, log)


def apply_in_blog(blog: Blog, posts: QuerySet[Post], event: Event, log: Recorder) -> None:
    """The same, for the posts of one locked blog. A hidden post keeps its row, or its feed would bring it back."""
    sources, target = POST_TRANSITIONS[event]
    own = posts.filter(blog=blog)
    movable = own.filter(state__in=sources)
    if target == HIDDEN:
        moved = movable.update(state_before_hiding=F("state"), state=HIDDEN, check_at=None)
    elif target == BACK:
        # One that had left its feed, and was not yet known to be deleted, is looked up again.
        movable.filter(state_before_hiding=Post.State.PUBLIC).update(check_at=F("missing_since"))
        moved = movable.update(state=F("state_before_hiding"))
    else:
        own.filter(state=HIDDEN, state_before_hiding__in=sources).update(state_before_hiding=target)
        moved = movable.update(state=target, check_at=None)
    if moved:
        publish(blog, log)


def is_visible(post: Post) -> bool:
    """The rule that `Post.visible` records: its own state and its blog are both public, and it is on topic."""
    return post.blog.is_public and post.state == Post.State.PUBLIC and not post.kept_out_by


def publish(blog: Blog, log: Recorder) -> None:
    """Applies that rule to the posts of a locked blog."""
    shown = Q(state=Post.State.PUBLIC, kept_out_by="") if blog.is_public else Q(pk__in=[])
    leaving = blog.posts.public().exclude(shown)
    log.posts(Type.POST_REMOVED, blog.pk, leaving.order_by("pk").values_list("pk", flat=True))
    log.gains.add_stored(leaving, -1)
    leaving.update(visible=False)
    entering = blog.posts.not_public().filter(shown)
    ids = list(entering.order_by("pk").values_list("pk", flat=True))
    log.posts(Type.POST_CREATED, blog.pk, ids)
    entering.filter(copy_of__isnull=False).update(is_unsettled=True)  # it may now be the original
    entering.update(visible=True)
    log.gains.add_stored(Post.objects.filter(among(ids)))
    recount(blog)


def delete(blog: Blog, post_ids: Iterable[int], log: Recorder) -> None:
    ids = list(post_ids)
    for start in range(0, len(ids), 2000):
        posts = blog.posts.filter(pk__in=ids[start : start + 2000])
        log.posts(Type.POST_REMOVED, blog.pk, posts.public().values_list("pk", flat=True))
        log.gains.add_stored(posts, -1)
        posts.only("pk", "blog_id").delete()
    recount(blog)


def recount(blog: Blog) -> None:
    totals = blog.posts.public().aggregate(
        post_count=Count("pk"),
        archived_count=Count("pk", filter=Q(archived=True)),
        clicks=Sum("clicks", default=0),
        visits=Sum("visits", default=0),
        last_post_at=Max("listed_at", filter=~Q(listed_at=BOTTOM)),
    )
    for name, value in totals.items():
        setattr(blog, name, value)
    blog.save(update_fields=list(totals))
