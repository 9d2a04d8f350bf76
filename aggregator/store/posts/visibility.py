"""Moves posts into and out of public view, and keeps the change log, the totals and their blogs' counts in step.

Each function takes one batch of posts, and their blogs must be locked.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import F, QuerySet

from aggregator.core.db.bulk_rows import update_changed
from aggregator.feeds.entries import Entry
from aggregator.models import Blog, Label, Post, PostPage, SearchText, Suspicion
from aggregator.models.posts import UNTRIED_IMAGE
from aggregator.models.transitions import BACK, POST_TRANSITIONS, Event
from aggregator.rules.identity.placement import LISTED_LAST
from aggregator.store.changelog.recording import Recorder, Type
from aggregator.store.poll_queue import rereading
from aggregator.store.posts import reports, takedowns
from aggregator.store.totals import counting

HIDDEN = Post.State.HIDDEN
UNDOES = {Event.RESTORE: Event.HIDE, Event.REINSTATE: Event.RETRACT}
COLUMNS = (*counting.COLUMNS, *Post.VISIBILITY_FIELDS, "clicks", "visits")
# An erased post has the fields of an empty entry. It keeps its address and keys, or its feed would bring it back.
NO_TEXT = {name: value for name, value in Entry(0).post_fields().items() if name != "url"}
NO_TEXT |= dict.fromkeys(Post.TEXTS, "") | {"categories": [], "category_source": Post.CategorySource.TAGS}
NO_TEXT |= dict.fromkeys(("is_summary", "reading_minutes", "comments", "page_due_at"))
NO_TEXT |= {"comments_url": "", "feed_values": {}, **UNTRIED_IMAGE}


def apply_event(blog: Blog, post_ids: Collection[int], event: Event, log: Recorder) -> None:
    """Changes the posts' state as `models/transitions.py` says. Any to which the event cannot happen is left alone.

    A hidden or erased post keeps its row, so that it is recognised when its feed brings it again.
    """
    sources, target = POST_TRANSITIONS[event]
    posts = Post.objects.filter(pk__in=post_ids)
    moving_ids = list(posts.filter(state__in=sources).values_list("pk", flat=True))
    moving = Post.objects.filter(pk__in=moving_ids)
    # What happens to a hidden post changes the state that restoring will return it to.
    moving_while_hidden = posts.filter(state=HIDDEN, state_before_hiding__in=sources)
    if target in (HIDDEN, BACK):
        moving_while_hidden = posts.none()

    if event in (Event.HIDE, Event.ERASE, Event.RETRACT):
        takedowns.record(blog, [*moving_ids, *moving_while_hidden.values_list("pk", flat=True)], event)
    elif event in UNDOES:
        takedowns.lift(post_ids, UNDOES[event])

    if target == HIDDEN:
        moving.update(state_before_hiding=F("state"), state=HIDDEN, check_at=None)
    elif target == BACK:
        # A post that had left its feed, and was not yet known to be deleted, is looked up again.
        moving.filter(state_before_hiding=Post.State.PUBLIC).update(check_at=F("missing_since"))
        moving.update(state=F("state_before_hiding"))
    else:
        moving_while_hidden.update(state_before_hiding=target)
        moving.update(state=target, check_at=None)
    publish(blog, moving_ids, log)

    if event in (Event.RELEASE, Event.REINSTATE):
        _look_at_missing_again(blog, moving)
    if event in (Event.HIDE, Event.ERASE):
        # Staff have answered the reports. An owner cannot shed them, so hiding and showing their post leaves them be.
        reports.forget(moving_ids)
    if event == Event.ERASE:
        _restore_identity(moving)
        moving.update(**NO_TEXT)
        PostPage.objects.filter(post__in=moving_ids).delete()
        Label.objects.filter(post__in=moving_ids).delete()
        SearchText.objects.filter(post__in=moving_ids).delete()
        Suspicion.objects.filter(post__in=moving_ids).delete()


def _look_at_missing_again(blog: Blog, posts: QuerySet[Post]) -> None:
    """A post that was put behind a password while it was out of view is withdrawn when its entry is next read."""
    if missing_ids := set(posts.exclude(missing_since=None).values_list("pk", flat=True)):
        rereading.read_again_soon(blog, missing_ids)


def _restore_identity(posts: QuerySet[Post]) -> None:
    """Takes away the dates that pages gave. An erased post keeps its date, which must be the one in its feed."""
    posts.filter(feed_values__has_key="published_at").update(published_at=None)


def set_aside(blog: Blog, post_ids: Collection[int], reason: str, log: Recorder) -> None:
    """Hides posts by a rule, in a way that staff can reverse. An empty reason brings them back."""
    Post.objects.filter(pk__in=post_ids).update(set_aside=reason)
    publish(blog, post_ids, log)


def publish(blog: Blog, post_ids: Collection[int], log: Recorder) -> None:
    """Brings each post's `visible` into line with its `should_be_visible`."""
    posts = _load(blog, post_ids) if post_ids else []
    leaving = [post for post in posts if post.visible and not post.should_be_visible]
    entering = [post for post in posts if not post.visible and post.should_be_visible]
    if not (leaving or entering):
        return
    Post.objects.filter(pk__in=[post.pk for post in leaving]).update(visible=False)
    _count_out(blog, leaving, log)
    Post.objects.filter(pk__in=[post.pk for post in entering]).update(visible=True)
    for post in entering:
        post.visible = True
    count_in(entering, log)
    # Another of an article's posts may now be the original.
    takedowns.queue_for_reconciling([post.pk for post in entering if post.copy_of] + _one_copy_of_each(leaving))


def delete(blog: Blog, post_ids: Collection[int], log: Recorder) -> None:
    posts = _load(blog, post_ids)
    takedowns.queue_for_reconciling(_one_copy_of_each(posts))
    Post.objects.filter(pk__in=post_ids).only("pk", "blog_id").delete()
    _count_out(blog, [post for post in posts if post.visible], log)


def count_in(posts: Sequence[Post], log: Recorder) -> None:
    """Logs and counts posts that have just become visible. Each must hold its locked blog."""
    posts_by_blog = defaultdict(list)
    for post in posts:
        posts_by_blog[post.blog].append(post)
        log.posts(Type.POST_CREATED, post.blog_id, [post.pk])
        log.totals.add(post)
    edits = {}
    for blog, own_posts in posts_by_blog.items():
        dates = [blog.last_post_at, *(post.listed_at for post in own_posts)]
        last_post_at = max((date for date in dates if date and date != LISTED_LAST), default=None)
        edits[blog] = _counts_after(blog, own_posts, sign=1) | {"last_post_at": last_post_at}
    update_changed(edits)


def _count_out(blog: Blog, posts: Sequence[Post], log: Recorder) -> None:
    log.posts(Type.POST_REMOVED, blog.pk, [post.pk for post in posts])
    for post in posts:
        log.totals.subtract(post)
    update_changed({blog: _counts_after(blog, posts, sign=-1)})
    if any(post.listed_at == blog.last_post_at for post in posts):
        find_last_post(blog)


def _counts_after(blog: Blog, posts: Sequence[Post], sign: int) -> dict[str, Any]:
    """Returns the blog's counts with these posts added to them, or with a `sign` of -1 taken from them."""
    return {
        "post_count": blog.post_count + sign * len(posts),
        "clicks": blog.clicks + sign * sum(post.clicks for post in posts),
        "visits": blog.visits + sign * sum(post.visits for post in posts),
    }


def find_last_post(blog: Blog) -> None:
    """Sets `last_post_at` again, after the post that it stood for has left public view or moved back in time."""
    dated = blog.posts.filter(visible=True, listed_at__lte=blog.last_post_at).exclude(listed_at=LISTED_LAST)
    blog.last_post_at = dated.order_by("-listed_at").values_list("listed_at", flat=True).first()
    blog.save(update_fields=["last_post_at"])


def _load(blog: Blog, post_ids: Collection[int]) -> list[Post]:
    posts = list(Post.objects.filter(pk__in=post_ids).only(*COLUMNS, "copy_of").order_by("pk"))
    for post in posts:
        post.blog = blog
    return posts


def _one_copy_of_each(posts: Sequence[Post]) -> list[int]:
    """Returns the id of one copy of each post that has any. Reconciling one copy reconciles its whole article."""
    copies = Post.objects.filter(copy_of__in=[post.pk for post in posts])
    copy_by_original = dict(copies.values_list("copy_of", "pk"))
    return list(copy_by_original.values())
