"""Posts entering and leaving public view. Each function takes one batch of the posts of a locked blog."""

from collections.abc import Collection, Sequence

from django.db.models import F

from aggregator.core.db.bulk_rows import save_fields
from aggregator.feeds.entries import Entry
from aggregator.models import Blog, Label, Post, SearchText
from aggregator.models.transitions import BACK, POST_TRANSITIONS, Event
from aggregator.rules.identity.placement import BOTTOM
from aggregator.store.changelog.recording import Recorder, Type
from aggregator.store.posts import takedowns
from aggregator.store.totals import counting

HIDDEN = Post.State.HIDDEN
UNDOES = {Event.RESTORE: Event.HIDE, Event.REINSTATE: Event.RETRACT}
COLUMNS = (*counting.COLUMNS, "state", "kept_out_by", "set_aside", "takedown_id", "archived", "clicks", "visits")
# An erased post is an empty entry's, but for its address and keys. Without those, its feed would bring it back.
NO_TEXT = {name: value for name, value in Entry(0).post_fields().items() if name != "url"}
NO_TEXT |= dict.fromkeys(Post.TEXTS, "") | {"categories": [], "category_source": Post.CategorySource.TAGS}


def is_visible(post: Post) -> bool:
    """The rule that `Post.visible` records: it and its blog are both public, and no rule keeps it out."""
    is_blog_shown = post.blog.is_public and not post.blog.is_withdrawing
    is_kept_out = post.kept_out_by or post.set_aside or post.takedown_id
    return is_blog_shown and post.state == Post.State.PUBLIC and not is_kept_out


def apply_event(blog: Blog, post_ids: Collection[int], event: Event, log: Recorder) -> None:
    """Those to which the event cannot happen stay as they are. A hidden post keeps its row, so that it is known."""
    sources, target = POST_TRANSITIONS[event]
    own = Post.objects.filter(pk__in=post_ids)
    ids = list(own.filter(state__in=sources).values_list("pk", flat=True))
    movable = Post.objects.filter(pk__in=ids)
    # What happens to a hidden post changes the state that Restore will return it to.
    beneath = own.filter(state=HIDDEN, state_before_hiding__in=sources if target not in (HIDDEN, BACK) else [])
    if event in (Event.HIDE, Event.ERASE, Event.RETRACT):
        takedowns.record(blog, [*ids, *beneath.values_list("pk", flat=True)], event)
    elif event in UNDOES:
        takedowns.lift(post_ids, UNDOES[event])
    if target == HIDDEN:
        movable.update(state_before_hiding=F("state"), state=HIDDEN, check_at=None)
    elif target == BACK:
        # One that had left its feed, and was not yet known to be deleted, is looked up again.
        movable.filter(state_before_hiding=Post.State.PUBLIC).update(check_at=F("missing_since"))
        movable.update(state=F("state_before_hiding"))
    else:
        beneath.update(state_before_hiding=target)
        movable.update(state=target, check_at=None)
    publish(blog, ids, log)
    if event == Event.ERASE:
        movable.update(**NO_TEXT)
        Label.objects.filter(post__in=ids).delete()
        SearchText.objects.filter(post__in=ids).delete()


def set_aside(blog: Blog, post_ids: Collection[int], reason: str, log: Recorder) -> None:
    """Hides posts by a rule, which staff can reverse. An empty reason brings them back."""
    Post.objects.filter(pk__in=post_ids).update(set_aside=reason)
    publish(blog, post_ids, log)


def publish(blog: Blog, post_ids: Collection[int], log: Recorder) -> None:
    """Brings `visible` into line with its rule."""
    posts = _loaded(blog, post_ids) if post_ids else []
    leaving = [post for post in posts if post.visible and not is_visible(post)]
    entering = [post for post in posts if not post.visible and is_visible(post)]
    if not (leaving or entering):
        return
    Post.objects.filter(pk__in=[post.pk for post in leaving]).update(visible=False)
    _count_out(blog, leaving, log)
    Post.objects.filter(pk__in=[post.pk for post in entering]).update(visible=True)
    for post in entering:
        post.visible = True
    count_in(blog, entering, log)
    # Another of an article's posts may now be the original.
    takedowns.queue_for_reconciling([post.pk for post in entering if post.copy_of] + _a_copy_of_each(leaving))


def delete(blog: Blog, post_ids: Collection[int], log: Recorder) -> None:
    posts = _loaded(blog, post_ids)
    takedowns.queue_for_reconciling(_a_copy_of_each(posts))
    Post.objects.filter(pk__in=post_ids).only("pk", "blog_id").delete()
    _count_out(blog, [post for post in posts if post.visible], log)


def count_in(blog: Blog, posts: Sequence[Post], log: Recorder) -> None:
    """Logs and counts posts that have just become visible."""
    log.posts(Type.POST_CREATED, blog.pk, [post.pk for post in posts])
    dates = [blog.last_post_at, *(post.listed_at for post in posts)]
    last_post_at = max((date for date in dates if date and date != BOTTOM), default=None)
    save_fields(blog, last_post_at=last_post_at, **_counted(blog, posts, 1, log))


def _count_out(blog: Blog, posts: Sequence[Post], log: Recorder) -> None:
    log.posts(Type.POST_REMOVED, blog.pk, [post.pk for post in posts])
    save_fields(blog, **_counted(blog, posts, -1, log))
    if any(post.listed_at == blog.last_post_at for post in posts):
        find_last_post(blog)


def find_last_post(blog: Blog) -> None:
    """Sets `last_post_at` again, after the post that it stood for has left or moved back."""
    dated = blog.posts.filter(visible=True, listed_at__lte=blog.last_post_at).exclude(listed_at=BOTTOM)
    save_fields(blog, last_post_at=dated.order_by("-listed_at").values_list("listed_at", flat=True).first())


def _counted(blog: Blog, posts: Sequence[Post], sign: int, log: Recorder) -> dict[str, int]:
    """Adds the posts to the totals or takes them off, and gives the blog's own counts as they are then."""
    for post in posts:
        log.totals.add(post, sign)
    return {
        "post_count": blog.post_count + sign * len(posts),
        "archived_count": blog.archived_count + sign * sum(post.archived for post in posts),
        "clicks": blog.clicks + sign * sum(post.clicks for post in posts),
        "visits": blog.visits + sign * sum(post.visits for post in posts),
    }


def _loaded(blog: Blog, post_ids: Collection[int]) -> list[Post]:
    posts = list(Post.objects.filter(pk__in=post_ids).only(*COLUMNS, "copy_of").order_by("pk"))
    for post in posts:
        post.blog = blog
    return posts


def _a_copy_of_each(posts: Sequence[Post]) -> list[int]:
    copies = Post.objects.filter(copy_of__in=[post.pk for post in posts])
    return list(dict(copies.values_list("copy_of", "pk")).values())
