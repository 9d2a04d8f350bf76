"""Lets a reader claim a blog, and looks for their proof in its feed's description and in its home page's head."""

from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from aggregator.core import outbound
from aggregator.core.addresses import domain_of
from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict, Invalid
from aggregator.core.steps import Steps, run
from aggregator.feeds import proofs
from aggregator.intake.fetching import downloading, finding, parsing
from aggregator.models import Blog, Ownership, Reader
from aggregator.people.members.checking import FETCH_TIMEOUT_SECONDS, refuse_if_asked_to_wait
from aggregator.sandbox import lanes
from aggregator.store.homes import home_of
from aggregator.store.mirror import refuse_on_mirror

Place = Ownership.Place

MAX_SEARCHED_PAGE_BYTES = 2_000_000
PROOF_INSTRUCTIONS = (
    'Put the proof in your feed\'s description, or <meta name="blogwire" content="{}"> in the head of your home page.'
)
HOME_PAGE_ELSEWHERE = "The home page does not count, as it is not on the feed's domain."


@dataclass
class ProofSearch:
    """Collects what a search of a blog's feed and home page finds."""

    found: dict[str, str] = field(default_factory=dict)  # This holds the place of each proof.
    problems: list[str] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)  # These places could not be read to their end.

    @property
    def is_complete(self) -> bool:
        return not self.unread

    def has_lost(self, ownership: Ownership) -> bool:
        """Returns whether a claim's proof was not found, although the place where it used to be was read."""
        if ownership.proof in self.found:
            return False
        return ownership.proof_place not in self.unread if ownership.proof_place else self.is_complete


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
    refuse_if_asked_to_wait(blog)
    search = run(_search(blog))

    with transaction.atomic():
        locked = Blog.objects.select_for_update().get(pk=blog.pk)
        this_claim = locked.ownerships.filter(pk=ownership.pk)
        if not this_claim.exists():
            raise Conflict("The blog was held or moved meanwhile, which ended this claim.", Code.CLAIM_ENDED)
        if locked.feed_url != blog.feed_url:  # A claim outlasts a move that its owner asked for.
            raise Conflict("The blog was moved meanwhile. Have the proof looked for again.", Code.CHANGED_MEANWHILE)
        if ownership.proof in search.found:
            ownership.verified_at = ownership.verified_at or now
            this_claim.update(verified_at=ownership.verified_at)
            _review_owners(blog, search)
            return Outcome("The proof was found.")
        if search.is_complete and ownership.verified_at:
            ownership.verified_at = None
            ownership.wanted_feed_url = ""
            ownership.move_answered_at = None
            this_claim.update(verified_at=None, created_at=now, wanted_feed_url="", **Ownership.NO_MOVE_ANSWER)
    detail = " ".join(["The proof was not found.", *search.problems, PROOF_INSTRUCTIONS.format(ownership.proof)])
    return Outcome(detail, Code.PROOF_NOT_FOUND if search.is_complete else Code.BLOG_UNREADABLE)


def _review_owners(blog: Blog, search: ProofSearch) -> None:
    """Notes where each owner's proof is. Anybody whose proof has gone from the blog is a former owner."""
    for owner in blog.ownerships.filter(verified_at__isnull=False):
        if search.has_lost(owner):
            owner.delete()
        elif owner.proof in search.found:
            blog.ownerships.filter(pk=owner.pk).update(proof_place=search.found[owner.proof])


def _search(blog: Blog) -> Steps[ProofSearch]:
    search = ProofSearch()
    for place, search_place in ((Place.FEED, _search_feed), (Place.HOME_PAGE, _search_home_page)):
        # Other readers' proofs are looked for too, because their claims may end if those are not found.
        if blog.ownerships.exclude(proof__in=list(search.found)).exists():
            try:
                yield from search_place(blog, search)
            except (outbound.FetchError, lanes.TooCostly) as error:
                search.problems.append(f"The {place} could not be read. {error}")
                search.unread.add(place)
    return search


def _search_feed(blog: Blog, search: ProofSearch) -> Steps[None]:
    response = yield from downloading.fetch(blog.feed_url, FETCH_TIMEOUT_SECONDS)
    parsed = yield from downloading.parse(response, lanes.SandboxUsage(), finding.PROBE_LIMITS)
    if isinstance(parsed, parsing.Unreadable):
        raise outbound.FetchError(parsed.why)
    search.found.update(dict.fromkeys(parsed.feed.proofs, Place.FEED))
    if parsed.feed.cut_off:
        search.unread.add(Place.FEED)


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
        search.unread.add(Place.HOME_PAGE)
    found = yield from lanes.call(lanes.SandboxUsage(), proofs.proofs_in_head, html, response.content_type)
    search.found.update(dict.fromkeys(found, Place.HOME_PAGE))
