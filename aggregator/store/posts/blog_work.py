"""Work on all of a blog's posts, done a batch to a transaction so that nobody else's write waits for long.

The first batch is done with the change that asks for it, and for most blogs that is all. The rest is a `BlogWork` row,
which whoever made the change goes on with for a few seconds, and a job then finishes.
"""

import math
import time
from collections.abc import Callable
from dataclasses import asdict

from django.db.models import F, Q, QuerySet

from aggregator.core.db.bulk_rows import save_fields, upsert
from aggregator.core.db.prepared import exists
from aggregator.core.stopping import stopping
from aggregator.feeds.topic_filters import TopicRules
from aggregator.models import Blog, BlogWork, Post, SiteFilter
from aggregator.models.transitions import Event
from aggregator.store.changelog.recording import Recorder, Type, recording
from aggregator.store.posts import articles, batches, categories, indexing, takedowns, topic_filtering, visibility

Kind = BlogWork.Kind
Change = Callable[[Blog, list[int], Recorder], None]

WHILE_ONE_WAITS = 3  # seconds


def _set_strays_aside(blog: Blog, ids: list[int], log: Recorder) -> None:
    strays = Post.objects.filter(pk__in=ids, feed_number__in=blog.memory.stray_feeds)
    visibility.set_aside(blog, list(strays.values_list("pk", flat=True)), Post.SetAside.STRAY, log)


def _release(blog: Blog, ids: list[int], log: Recorder) -> None:
    visibility.apply_event(blog, ids, Event.RELEASE, log)


def _rename(blog: Blog, ids: list[int], log: Recorder) -> None:
    """Each post carries its blog's name and site address, and that address is part of its claim to an article."""
    indexing.index_new_name(blog, ids)
    carried_twice = Q(pk__in=ids) & (Q(copy_of__isnull=False) | Q(takedown_id__isnull=False)) | Q(copy_of__in=ids)
    takedowns.queue_for_reconciling(Post.objects.filter(carried_twice).values_list("pk", flat=True))
    log.posts(Type.POST_UPDATED, blog.pk, Post.objects.filter(pk__in=ids, visible=True).values_list("pk", flat=True))


CHANGES: dict[int, Change] = {
    Kind.REMOVE: visibility.delete,
    Kind.SHOW: visibility.publish,
    Kind.SET_ASIDE: _set_strays_aside,
    Kind.RELEASE: _release,
    Kind.CATEGORISE: categories.apply_default,
    Kind.RENAME: _rename,
}


def begin(blog: Blog, kind: Kind, log: Recorder) -> None:
    """Starts from the newest post of a locked blog, even if such work was half done."""
    _note([blog.pk], kind)
    if kind in CHANGES:  # sifting needs the sandbox, for which no transaction may wait
        _do_batch(blog, blog.work.get(kind=kind), CHANGES[kind], log)


def set_site_rules(rules: TopicRules) -> None:
    """The blogs that posted last are sifted first, so that the front page follows at once."""
    with recording():
        SiteFilter.objects.update_or_create(pk=1, defaults=asdict(rules))
        blogs = Blog.objects.order_by(F("last_post_at").desc(nulls_last=True))
        _note(list(blogs.values_list("pk", flat=True)), Kind.REFILTER)
    _work_on(BlogWork.objects.filter(kind=Kind.REFILTER), time.monotonic() + WHILE_ONE_WAITS)
    catch_up()


def catch_up(blog_id: int | None = None) -> None:
    """Does what a person's change has left, while they wait. A blog's new rules always hold when this returns."""
    if blog_id:
        _work_on(BlogWork.objects.filter(blog=blog_id, kind=Kind.REFILTER))
        _work_on(BlogWork.objects.filter(blog=blog_id), time.monotonic() + WHILE_ONE_WAITS)
    articles.reconcile_waiting(time.monotonic() + WHILE_ONE_WAITS)


def any_waiting() -> bool:
    return exists(BlogWork)


def finish(blog_id: int | None = None) -> None:
    """Does all that waits, for one blog or for every one."""
    _work_on(BlogWork.objects.filter(blog=blog_id) if blog_id else BlogWork.objects.all())
    articles.reconcile_waiting()


def _note(blog_ids: list[int], kind: Kind) -> None:
    start = {"kind": kind.value, "batches": 0, "last_listed_at": None, "last_id": None}
    upsert(BlogWork, [{"blog_id": blog_id, **start} for blog_id in blog_ids], ["blog_id", "kind"])


def _work_on(waiting: QuerySet[BlogWork], until: float = math.inf) -> None:
    """Blogs take turns, a batch each."""
    while not stopping.is_set() and time.monotonic() < until:
        if not (work := waiting.order_by("kind", "batches", "pk").first()):
            return
        _step(work)


def _step(seen: BlogWork) -> None:
    judged = topic_filtering.judge_posts(seen.blog_id, _next_batch(seen).ids) if seen.kind == Kind.REFILTER else None
    with batches.batch_transaction() as log:
        blog = Blog.objects.locked().filter(pk=seen.blog_id).first()
        work = BlogWork.objects.select_for_update().filter(pk=seen.pk).first()
        if not (blog and work):
            BlogWork.objects.filter(pk=seen.pk).delete()
        elif not judged:
            _do_batch(blog, work, CHANGES[work.kind], log)
        elif judged.still_holds(blog, _next_batch(work).ids):
            _do_batch(blog, work, judged.apply, log)


def _next_batch(work: BlogWork) -> batches.Batch:
    after = (work.last_listed_at, work.last_id) if work.last_listed_at and work.last_id else None
    return batches.next_batch(Post.objects.filter(blog=work.blog_id), after)


def _do_batch(blog: Blog, work: BlogWork, change: Change, log: Recorder) -> None:
    batch = _next_batch(work)
    change(blog, batch.ids, log)
    if batch.goes_on_after:
        listed_at, post_id = batch.goes_on_after
        save_fields(work, batches=work.batches + 1, last_listed_at=listed_at, last_id=post_id)
        return
    work.delete()
    if work.kind == Kind.REMOVE:
        Blog.objects.filter(pk=blog.pk).delete()
    elif work.kind == Kind.SHOW and save_fields(blog, is_withdrawing=False) and blog.is_public:
        begin(blog, Kind.SHOW, log)  # it was restored before all its posts had left
