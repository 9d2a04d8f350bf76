"""What waits for an admin's decision, and the answers that take more than one edit."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import Count, Model, Prefetch, Q, QuerySet

from aggregator.blogs import editing
from aggregator.models import Blog, Delivery, Post, Submission, Webhook
from aggregator.site import mirror

HELD = Q(status=Blog.Status.HELD)
MOVED = Q(status=Blog.Status.ACTIVE) & ~Q(moved_to="")
GONE = Q(status=Blog.Status.GONE)


@dataclass(frozen=True)
class Decision:
    row: Model
    name: str
    why: str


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
    groups = [] if settings.UPSTREAM else [_submissions(shown), *_blogs(shown)]
    return [group for group in (*groups, _webhooks(shown)) if group.first]


def previews(lookup: str, **wanted: str) -> Prefetch:
    """Gives each blog a `preview` of its newest posts."""
    posts = Post.objects.filter(**wanted).only("blog_id", "title", "url").order_by("-listed_at", "-pk")
    return Prefetch(lookup, posts[:3], "preview")


def with_previews(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    return submissions.prefetch_related(Prefetch("blog", Blog.objects.defer(*Blog.BULKY)), previews("blog__posts"))


def preview_in_words(blog: Blog | None) -> str:
    if not blog:
        return ""
    if titles := [f"“{str(post)[:100]}”" for post in getattr(blog, "preview", ())]:
        return ", ".join(titles)
    return blog.last_error or ("Its feed has no posts." if blog.last_polled_at else "Its feed has not been read yet.")


def approve(submission: Submission) -> None:
    mirror.refuse()
    if submission.blog and not submission.blog.is_public:
        restore(submission.blog)
    _answer(submission, Submission.Status.APPROVED if submission.blog else Submission.Status.REFUSED)


def refuse(submission: Submission) -> None:
    """A blog that an admin had hidden before it was submitted stays, so that no import brings it back."""
    mirror.refuse()
    for blog in Blog.objects.filter(submissions=submission, status=Blog.Status.PENDING).only("pk"):
        editing.remove(blog.pk)
    _answer(submission, Submission.Status.REFUSED)


def restore(blog: Blog) -> None:
    """Making a blog active publishes its held posts, which is a decision of its own."""
    held = blog.posts.filter(state=Post.State.HELD).exists()
    editing.edit(blog.pk, status=Blog.Status.HELD if held else Blog.Status.ACTIVE)


def _answer(submission: Submission, status: Submission.Status) -> None:
    Submission.objects.filter(pk=submission.pk, status=Submission.Status.PENDING).update(status=status)


def _submissions(shown: int) -> DecisionGroup:
    pending = Submission.objects.filter(status=Submission.Status.PENDING).order_by("pk")
    first = [Decision(it, str(it.blog or it.url), preview_in_words(it.blog)) for it in with_previews(pending)[:shown]]
    return DecisionGroup("submitted", "Asking to join", pending.count(), first, "status__exact=pending")


def _blogs(shown: int) -> list[DecisionGroup]:
    blogs = Blog.objects.defer(*Blog.BULKY).order_by("pk")
    # No index serves these, so the table is read once for all three.
    found = list(blogs.filter(HELD | MOVED | GONE).values_list("pk", "status"))

    def group(kind: str, heading: str, status: str) -> DecisionGroup:
        ids = [pk for pk, its_status in found if its_status == status]
        some = blogs.filter(pk__in=ids[:shown])
        if status == Blog.Status.HELD:
            some = some.prefetch_related(previews("posts", state=Post.State.HELD))
        first = [Decision(it, it.name, preview_in_words(it) if kind == "held" else it.last_error) for it in some]
        return DecisionGroup(kind, heading, len(ids), first, f"trouble={kind}")

    return [
        group("held", "Held, as they look taken over", Blog.Status.HELD),
        group("moved", "Redirected to a doubtful feed", Blog.Status.ACTIVE),
        group("gone", "Gone", Blog.Status.GONE),
    ]


def _webhooks(shown: int) -> DecisionGroup:
    failed = dict(Delivery.objects.filter(status=Delivery.Status.FAILED).values_list("webhook").annotate(Count("pk")))
    first = [
        Decision(it, it.url, f"{failed[it.pk]:,} of its deliveries failed for a whole day.")
        for it in Webhook.objects.filter(pk__in=failed).order_by("pk")[:shown]
    ]
    return DecisionGroup("undelivered", "Webhooks with failed deliveries", len(failed), first, "")
