"""Lets a reader claim a blog, and looks for their proof in its feed's description and in its home page's head."""

from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from aggregator.core import outbound
from aggregator.core.addresses import domain_of
from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict, Invalid, TooSoon
from aggregator.core.steps import Steps, run
from aggregator.feeds import proofs
from aggregator.intake.fetching import downloading, finding, parsing
from aggregator.models import Blog, Ownership, Reader
from aggregator.sandbox import lanes
from aggregator.store.homes import home_of
from aggregator.store.mirror import refuse_on_mirror
from aggregator.store.poll_queue import claiming

FETCH_TIMEOUT_SECONDS = 8
MAX_SEARCHED_PAGE_BYTES = 2_000_000
PROOF_INSTRUCTIONS = (
    'Put the proof in your feed\'s description, or <meta name="blogwire" content="{}"> in the head of your home page.'
)
HOME_PAGE_ELSEWHERE = "The home page does not count, as it is not on the feed's domain."


@dataclass
class ProofSearch:
    """Collects what a search of a blog's feed and home page finds."""

    found: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)
    is_complete: bool = True  # This stays true only if every place where a proof counts was read to its end.


@dataclass(frozen=True)
class Outcome:
    """Tells a reader how their claim stands. It has a code if the proof was looked for and not found."""

    detail: str
    code: Code | None = None


def claim(reader: Reader, blog_id: int) -> tuple[Ownership, bool]:
    """Returns the reader's claim to the blog, and whether this call created it."""
    refuse_on_mirror()
    with transaction.atomic():
        Reader.objects.select_for_update().get(pk=reader.pk)  # The lock keeps the count of claims below exact.
        blog = Blog.objects.public().filter(pk=blog_id).first()
        if blog is None:
            raise Invalid("blog", "there is no such blog", Code.NOT_FOUND)
        if blog.awaits_release:
            raise Conflict("This blog is held, so nobody can claim it until an admin has released it.", Code.BLOG_HELD)
        if reader.ownerships.exclude(blog=blog).count() >= Ownership.MAX_PER_READER:
            raise Conflict(f"A reader may claim {Ownership.MAX_PER_READER} blogs.", Code.TOO_MANY_CLAIMS)
        return Ownership.objects.get_or_create(reader=reader, blog=blog, defaults={"proof": proofs.new_proof()})


def look_for_proof(ownership: Ownership) -> Outcome:
    """Looks for a claim's proof, verifies or unverifies the claim, and returns what to tell the reader.

    A blog that cannot be read changes nothing, because that is when it most needs its owner.
    """
    blog = Blog.objects.with_polling_state().get(pk=ownership.blog_id)
    now = timezone.now()
    if wait := claiming.seconds_asked_to_wait(blog, blog.queue.platform):
        raise TooSoon("The blog's server has asked us to wait.", wait, Code.BLOG_ASKED_TO_WAIT)
    search = run(_search(blog))

    with transaction.atomic():
        all_claims = Blog.objects.select_for_update().get(pk=blog.pk).ownerships
        this_claim = all_claims.filter(pk=ownership.pk)
        if not this_claim.exists():
            raise Conflict("The blog was held or moved meanwhile, which ended this claim.", Code.CLAIM_ENDED)
        if ownership.proof in search.found:
            if not ownership.verified_at:
                if search.is_complete:  # Anybody whose proof has gone from the blog is a former owner.
                    all_claims.filter(verified_at__isnull=False).exclude(proof__in=search.found).delete()
                ownership.verified_at = now
                this_claim.update(verified_at=now)
            return Outcome("The proof was found.")
        if search.is_complete and (ownership.verified_at or ownership.wanted_feed_url):
            ownership.verified_at = None
            ownership.wanted_feed_url = ""
            this_claim.update(verified_at=None, wanted_feed_url="")
    detail = " ".join(["The proof was not found.", *search.problems, PROOF_INSTRUCTIONS.format(ownership.proof)])
    return Outcome(detail, Code.PROOF_NOT_FOUND if search.is_complete else Code.BLOG_UNREADABLE)


def _search(blog: Blog) -> Steps[ProofSearch]:
    search = ProofSearch()
    for place, search_place in (("feed", _search_feed), ("home page", _search_home_page)):
        # Other readers' proofs are looked for too, because their claims may end if those are not found.
        if blog.ownerships.exclude(proof__in=search.found).exists():
            try:
                yield from search_place(blog, search)
            except (outbound.FetchError, lanes.TooCostly) as error:
                search.problems.append(f"The {place} could not be read. {error}")
                search.is_complete = False
    return search


def _search_feed(blog: Blog, search: ProofSearch) -> Steps[None]:
    response = yield from downloading.fetch(blog.feed_url, FETCH_TIMEOUT_SECONDS)
    parsed = yield from downloading.parse(response, lanes.SandboxUsage(), finding.PROBE_LIMITS)
    if isinstance(parsed, parsing.Unreadable):
        raise outbound.FetchError(parsed.why)
    search.found.update(parsed.feed.proofs)
    if parsed.feed.cut_off:
        search.is_complete = False


def _search_home_page(blog: Blog, search: ProofSearch) -> Steps[None]:
    """Searches the head of the home page, provided that it is on the feed's domain or a person has vouched for it.

    A feed can name any site as its home page, and some name the site of their theme's author.
    """
    if not blog.url:
        search.problems.append("The blog names no home page.")
        return
    trusted_domains = {domain_of(blog.feed_url)}
    if home_of(blog).is_site_vouched_for:
        trusted_domains.add(domain_of(blog.url))
    if domain_of(blog.url) not in trusted_domains:
        search.problems.append(HOME_PAGE_ELSEWHERE)
        return

    request = outbound.Request(blog.url, {"Accept": "text/html, */*;q=0.8"}, max_seconds=FETCH_TIMEOUT_SECONDS)
    response = yield from downloading.send(request)
    if domain_of(response.url) not in trusted_domains:  # The request was redirected.
        search.problems.append(HOME_PAGE_ELSEWHERE)
        return
    html = response.read()[:MAX_SEARCHED_PAGE_BYTES]
    if response.may_be_cut_off and b"</head" not in html.lower():
        search.is_complete = False
    found = yield from lanes.call(lanes.SandboxUsage(), proofs.proofs_in_head, html, response.content_type)
    search.found.update(found)
