"""What waits for an admin's decision, and the answers that take more than one edit."""

from dataclasses import dataclass

from django.db.models import Count, Exists, F, Model, OuterRef, Prefetch, Q, QuerySet
from django.utils import timezone

from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.secrecy import Secrecy, address_in_words, secrecy_of
from aggregator.core.text import clean_line
from aggregator.intake.ingest import quota
from aggregator.models import Blog, Delivery, ListEntry, Ownership, PollHealth, Post, Submission, Webhook
from aggregator.models.transitions import Event, can_happen
from aggregator.store.blogs import editing, removing
from aggregator.store.changelog.recording import Type, recording
from aggregator.store.poll_queue import requesting

HELD = Q(status=Blog.Status.HELD)
MOVED = Q(status=Blog.Status.ACTIVE) & Q(health__moved_to__gt="")
GONE = Q(status=Blog.Status.GONE)
BURST = Q(
    status__in=(Blog.Status.ACTIVE, Blog.Status.GONE),
    pk__in=Post.objects.held().values("blog"),
)
ASKED_TO_MOVE = Q(pk__in=Ownership.objects.exclude(wanted_feed_url="").values("blog"))
PENDING = Q(status=Submission.Status.PENDING)
KEPT_BACK = "Readers are not shown its feed address until you say whether it is public."


@dataclass(frozen=True)
class Decision:
    row: Model
    name: str
    why: str  # fit for an email or a log
    addresses: str = ""  # whole, and so shown only in the admin


@dataclass(frozen=True)
class DecisionGroup:
    kind: str
    heading: str
    count: int
    first: list[Decision]  # the first few
    query: str  # the filter under which the admin lists them all

    @property
    def more(self) -> int:
        return max(self.count - len(self.first), 0)


def waiting(shown: int) -> list[DecisionGroup]:
    groups = [_submissions(shown), *_blogs(shown), _webhooks(shown)]
    return [group for group in groups if group.first]


def previews(lookup: str, **wanted: str) -> Prefetch:
    """Gives each blog a `preview` of its newest posts."""
    posts = Post.objects.filter(**wanted).only("blog_id", "title", "url").order_by("-listed_at", "-pk")
    return Prefetch(lookup, posts[:3], "preview")


def with_previews(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    return submissions.prefetch_related(
        Prefetch("blog", Blog.objects.select_related("health")), previews("blog__posts")
    )


def preview_in_words(blog: Blog | None) -> str:
    if not blog:
        return ""
    if titles := _titles(blog):
        return titles
    if not blog.health.last_polled_at:
        return "Its feed has not been read yet."
    return blog.health.last_error or "Its feed has no posts."


def one_for_each_blog(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    """Of the waiting requests for one blog, the first stands for all."""
    earlier = Submission.objects.filter(PENDING, blog=OuterRef("blog"), pk__lt=OuterRef("pk"))
    return submissions.exclude(PENDING & Q(Exists(earlier)))


def was_hidden(submission: Submission) -> bool:
    return bool(submission.blog and submission.blog.status == Blog.Status.HIDDEN)


def why_hidden(blog: Blog | None) -> str:
    """Says who hid a blog, or nothing if it is not hidden."""
    if not blog or blog.status != Blog.Status.HIDDEN:
        return ""
    if blog.has_left:
        return "Its owner took this blog off the site."
    if ListEntry.objects.filter(blog=blog, state=ListEntry.State.DROPPED).exists():
        return "This blog was hidden when it left the community's list."
    return "An admin hid this blog earlier."


def approve(submission: Submission) -> None:
    """An admin may have hidden its blog earlier, which this undoes."""
    for event in (Event.RESTORE, Event.APPROVE):
        blog = Blog.objects.filter(submissions=submission).first()
        if blog and can_happen(event, blog):
            editing.decide(blog.pk, event)
    _answer(submission, Submission.Status.APPROVED if submission.blog else Submission.Status.REFUSED)


def refuse(submission: Submission, reason: str = "") -> None:
    """A blog that an admin had hidden before it was submitted stays, so that no import brings it back."""
    blog = Blog.objects.select_related("health").filter(submissions=submission, status=Blog.Status.PENDING).first()
    reason = clean_line(reason) or (blog.health.last_error if blog else "")
    _answer(submission, Submission.Status.REFUSED, reason[:500])
    if blog:
        removing.remove(blog.pk)


def wanted_feed_url(blog: Blog) -> str:
    """Where its owner has asked to move its feed."""
    return next((it.wanted_feed_url for it in blog.ownerships.all() if it.wanted_feed_url), "")


def over_quota() -> Q:
    return Q(health__is_over_quota=True, health__stored_on=timezone.now().date())


def renew_quota(blog: Blog) -> None:
    """Gives it another day's room, and has the posts that waited fetched."""
    PollHealth.objects.filter(blog=blog).update(stored_bytes=0, is_over_quota=False)
    requesting.poll_now(Blog.objects.filter(pk=blog.pk))


def accept_move(blog: Blog) -> None:
    editing.edit(blog.pk, feed_url=wanted_feed_url(blog))
    decline_move(blog)  # a claim outlasts a move on the same host, and the request has been answered


def decline_move(blog: Blog) -> None:
    blog.ownerships.update(wanted_feed_url="")


def with_doubtful_feeds() -> list[int]:
    """The ids of the public blogs whose feed address is kept back until staff say whether it is secret."""
    blogs = Blog.objects.public().filter(is_mirrored=False).exclude(reviewed_feed_url=F("feed_url")).order_by("pk")
    rows = blogs.values_list("pk", "feed_url", "reviewed_as_secret")
    # Making a model of every row would take most of the time.
    suspects = [
        Blog(pk=pk, feed_url=feed_url, reviewed_as_secret=was_secret)
        for pk, feed_url, was_secret in rows
        if was_secret or secrecy_of(feed_url)
    ]
    return [blog.pk for blog in suspects if blog.feed_secrecy == Secrecy.DOUBTFUL]


def review_feed_url(seen: Blog, *, is_secret: bool) -> None:
    """Records whether a feed address is secret. It is the one that staff saw, even if the blog has just moved."""
    with recording() as log:
        blog = Blog.objects.locked().get(pk=seen.pk)
        save_fields(blog, reviewed_feed_url=seen.feed_url, reviewed_as_secret=is_secret)
        save_fields(blog.memory, reading_version="")  # so that links which repeat the address are read again
        if blog.is_public:
            log.blog(Type.BLOG_UPDATED, blog.pk)


def _answer(submission: Submission, status: Submission.Status, reason: str = "") -> None:
    """With the other requests for its blog."""
    requests = Submission.objects.filter(PENDING, Q(pk=submission.pk) | Q(blog=submission.blog_id or 0))
    requests.update(status=status, reason=reason)


def _submissions(shown: int) -> DecisionGroup:
    pending = one_for_each_blog(Submission.objects.filter(PENDING)).order_by("pk")
    first = [
        Decision(
            request,
            str(request.blog or address_in_words(request.url)),
            f"{why_hidden(request.blog)} {preview_in_words(request.blog)}".strip(),
        )
        for request in with_previews(pending)[:shown]
    ]
    return DecisionGroup("submitted", "Asking to join", pending.count(), first, "status__exact=pending")


def _blogs(shown: int) -> list[DecisionGroup]:
    blogs = Blog.objects.filter(is_mirrored=False).select_related("health").order_by("pk")
    # No index serves these, so the table is read once for all three.
    found = list(blogs.filter(HELD | MOVED | GONE).values_list("pk", "status"))

    def with_status(status: str) -> list[int]:
        return [pk for pk, its_status in found if its_status == status]

    def group(kind: str, heading: str, ids: list[int]) -> DecisionGroup:
        some = blogs.filter(pk__in=ids[:shown])
        if kind in ("held", "burst"):
            some = some.prefetch_related(previews("posts", state=Post.State.HELD))
            first = [Decision(it, it.name, _titles(it) or "No post has come since.") for it in some]
        elif kind == "asked":
            some = some.prefetch_related("ownerships")
            first = [_move(blog) for blog in some]
        elif kind == "quota":
            first = [Decision(blog, blog.name, quota.IS_OVER) for blog in some]
        elif kind == "doubtful":
            first = [Decision(blog, blog.name, KEPT_BACK, blog.feed_url) for blog in some]
        else:
            first = [Decision(it, it.name, it.health.last_error) for it in some]
        return DecisionGroup(kind, heading, len(ids), first, f"trouble={kind}")

    return [
        group("held", "Held blogs", with_status(Blog.Status.HELD)),
        group(
            "burst",
            "Held posts, in a language new to their blog",
            list(blogs.filter(BURST).values_list("pk", flat=True)),
        ),
        group("moved", "Redirected to a doubtful feed", with_status(Blog.Status.ACTIVE)),
        group(
            "asked",
            "Owners asking to move their feed",
            list(blogs.filter(ASKED_TO_MOVE).values_list("pk", flat=True)),
        ),
        group("quota", "Over their quota for today", list(blogs.filter(over_quota()).values_list("pk", flat=True))),
        group("doubtful", "Feed addresses that may hold a secret", with_doubtful_feeds()),
        group("gone", "Gone", with_status(Blog.Status.GONE)),
    ]


def _move(blog: Blog) -> Decision:
    wanted = wanted_feed_url(blog)
    target = address_in_words(wanted, is_withheld=not blog.public_feed_url)
    return Decision(blog, blog.name, f"From {blog.feed_in_words} to {target}", f"From {blog.feed_url} to {wanted}")


def _webhooks(shown: int) -> DecisionGroup:
    failed = dict(Delivery.objects.filter(status=Delivery.Status.FAILED).values_list("webhook").annotate(Count("pk")))
    first = [
        Decision(
            it, it.url, f"{failed[it.pk]:,} of its deliveries failed." + ("" if it.active else " It is switched off.")
        )
        for it in Webhook.objects.filter(pk__in=failed).order_by("pk")[:shown]
    ]
    return DecisionGroup("undelivered", "Webhooks with failed deliveries", len(failed), first, "")


def _titles(blog: Blog) -> str:
    return ", ".join(f"“{str(post)[:100]}”" for post in getattr(blog, "preview", ()))
