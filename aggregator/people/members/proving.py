"""Proving a blog one's own: by a proof in its feed's description, or in the head of its home page."""

from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from aggregator.core import outbound
from aggregator.core.addresses import domain_of
from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.errors import Conflict, Invalid, TooSoon
from aggregator.core.steps import Steps, run
from aggregator.feeds import proofs
from aggregator.intake.fetching import downloading, finding, parsing
from aggregator.models import Blog, Ownership, Reader
from aggregator.sandbox import lanes
from aggregator.store.mirror import refuse_on_mirror
from aggregator.store.poll_queue import claiming
from aggregator.store.posts.takedowns import home_of

EACH_SECONDS = 8
LONGEST_HEAD = 2_000_000  # bytes of a home page that are searched
HOW = 'Put the proof in your feed\'s description, or <meta name="blogwire" content="{}"> in the head of your home page.'


@dataclass
class Look:
    found: set[str] = field(default_factory=set)
    troubles: list[str] = field(default_factory=list)
    is_whole: bool = True  # every place that counts was read


def claim(reader: Reader, blog_id: int) -> tuple[Ownership, bool]:
    """And whether the claim is new."""
    refuse_on_mirror()
    with transaction.atomic():
        Reader.objects.select_for_update().get(pk=reader.pk)
        if not (blog := Blog.objects.public().filter(pk=blog_id).first()):
            raise Invalid("blog", "there is no such blog")
        if blog.awaits_release:
            raise Conflict("This blog is held, so nobody can claim it until an admin has released it.")
        if reader.ownerships.exclude(blog=blog).count() >= Ownership.MOST:
            raise Conflict(f"A reader may claim {Ownership.MOST} blogs.")
        return Ownership.objects.get_or_create(reader=reader, blog=blog, defaults={"proof": proofs.new_proof()})


def look_for_proof(ownership: Ownership) -> str:
    """Says what was found. A blog that cannot be read changes nothing, since that is when it needs its owner."""
    seen, now = Blog.objects.with_polling_state().get(pk=ownership.blog_id), timezone.now()
    if wait := claiming.wait_asked(seen, seen.queue.platform):
        raise TooSoon("The blog's server has asked us to wait.", wait)
    look = run(_look(seen))
    with transaction.atomic():
        claims = Blog.objects.select_for_update().get(pk=seen.pk).ownerships
        if not claims.filter(pk=ownership.pk).exists():
            raise Conflict("The blog was held or moved meanwhile, which ended this claim.")
        if ownership.proof in look.found:
            if look.is_whole and not ownership.verified_at:  # so those who no longer show a proof are former owners
                claims.filter(verified_at__isnull=False).exclude(proof__in=look.found).delete()
            save_fields(ownership, verified_at=ownership.verified_at or now)
            return "The proof was found."
        if look.is_whole:
            save_fields(ownership, verified_at=None, wanted_feed_url="")
    return " ".join(["The proof was not found.", *look.troubles, HOW.format(ownership.proof)])


def _look(blog: Blog) -> Steps[Look]:
    look = Look()
    for place, steps in (("feed", _in_feed), ("home page", _in_home_page)):
        if blog.ownerships.exclude(proof__in=look.found).exists():  # another's too, whose claim could otherwise end
            try:
                yield from steps(blog, look)
            except (outbound.FetchError, lanes.TooCostly) as error:
                look.troubles.append(f"The {place} could not be read. {error}")
                look.is_whole = False
    return look


def _in_feed(blog: Blog, look: Look) -> Steps[None]:
    response = yield from downloading.fetch(blog.feed_url, EACH_SECONDS)
    parsed = yield from downloading.parse(response, lanes.SandboxUsage(), finding.GLANCE)
    if isinstance(parsed, parsing.Unreadable):
        raise outbound.FetchError(parsed.why)
    look.found.update(parsed.feed.proofs)
    look.is_whole &= not parsed.feed.cut_off


def _in_home_page(blog: Blog, look: Look) -> Steps[None]:
    """A feed can name any site as its home, and some name that of their theme's author."""
    elsewhere = "The home page does not count, as it is not on the feed's domain."
    domains = {domain_of(blog.feed_url), *([domain_of(blog.url)] if home_of(blog).is_site_vouched_for else [])}
    if not blog.url or domain_of(blog.url) not in domains:
        look.troubles.append(elsewhere if blog.url else "The blog names no home page.")
        return
    request = outbound.Request(blog.url, {"Accept": "text/html, */*;q=0.8"}, max_seconds=EACH_SECONDS)
    response = yield from downloading.send(request)
    if domain_of(response.url) not in domains:
        look.troubles.append(elsewhere)
        return
    head = response.read()[:LONGEST_HEAD]
    look.is_whole &= not response.may_be_cut_off or b"</head" in head.lower()
    look.found.update((yield from lanes.call(lanes.SandboxUsage(), proofs.proofs_in_head, head, response.content_type)))
