"""Records why posts and edits are held as spam, and carries out the decisions on edits."""

from collections.abc import Collection
from dataclasses import asdict

from django.db.models import Exists, OuterRef, QuerySet

from aggregator.feeds.entries import Entry
from aggregator.models import Blog, Post, Suspicion
from aggregator.rules.spam.judging import Evidence
from aggregator.store.changelog.recording import recording
from aggregator.store.poll_queue import rereading

Edit = Suspicion.Edit
# This is a condition on posts. It stays true after the decision.
WAS_HELD_AS_SPAM = Exists(Suspicion.objects.filter(post=OuterRef("pk"), edit=Edit.NONE))


def waiting() -> QuerySet[Suspicion]:
    """Returns the suspicions that staff are asked about, which are those of posts that nothing else keeps from view."""
    return Suspicion.objects.undecided().filter(
        # This changes no result, but without it SQLite may read every post and look for its suspicions.
        post__pk__in=Suspicion.objects.values("post"),
        post__blog__status__in=(Blog.Status.ACTIVE, Blog.Status.PAUSED, Blog.Status.GONE),
        post__state__in=(Post.State.PUBLIC, Post.State.HELD, Post.State.DELETED),
        post__takedown_id=None,
        post__set_aside="",
        post__kept_out_by="",
    )


def undecided_by_post(post_ids: Collection[int]) -> dict[int, Suspicion]:
    return {suspicion.post_id: suspicion for suspicion in Suspicion.objects.undecided().filter(post__in=post_ids)}


def record_post(post: Post, entry: Entry, evidence: Evidence) -> None:
    post.suspicions.create(edit=Edit.NONE, **_fields(entry, evidence))


def record_edit(post: Post, entry: Entry, evidence: Evidence) -> None:
    """Records a held edit in place of the post's last one. Once one is refused, staff are not asked about the next."""
    edits = post.suspicions.exclude(edit=Edit.NONE)
    if not edits.filter(edit=Edit.REFUSED).exists():
        edits.delete()
        post.suspicions.create(edit=Edit.WAITING, **_fields(entry, evidence))


def _fields(entry: Entry, evidence: Evidence) -> dict[str, object]:
    return asdict(evidence) | {"source_hash": entry.source_hash, "title": entry.title, "excerpt": entry.excerpt}


def unstored_edits() -> QuerySet[Suspicion]:
    return Suspicion.objects.filter(edit__in=(Edit.WAITING, Edit.REFUSED))


def forget_edits(post_ids: Collection[int]) -> None:
    """Forgets the held edits of posts whose entries are no longer spam, as when a hacked blog has been cleaned."""
    unstored_edits().filter(post__in=post_ids).delete()


def refuse_edit(post: Post) -> None:
    with recording():
        post.suspicions.filter(edit=Edit.WAITING).update(edit=Edit.REFUSED)


def accept_edit(post: Post) -> None:
    """Lets a waiting or refused edit through, and has the feed polled for it."""
    with recording():
        blog = Blog.objects.locked().get(pk=post.blog_id)
        unstored_edits().filter(post=post).update(edit=Edit.ACCEPTED)
        rereading.read_again_soon(blog, {post.pk})
