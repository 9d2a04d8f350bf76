"""Decides what a new feed address does to the claims to a blog, and records the answers to owners who asked to move."""

from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core.addresses import address_key, on_same_host
from aggregator.core.secrecy import address_without_secret
from aggregator.models import Blog, Ownership
from aggregator.rules.identity.addresses import stays_with_blog

Answer = Ownership.MoveAnswer


def follow_move(blog: Blog, old_feed_url: str, *, by_redirect: bool) -> None:
    """Brings the claims to a locked blog into line with its new feed address.

    A move that may have put the blog in other hands ends every claim, unless an owner asked for that very move. The
    claims then keep their proofs and email addresses, but give no rights until the proof is found again, because
    the new feed may be a stranger's.
    """
    owners = blog.ownerships.filter(verified_at__isnull=False)
    wanted_urls = owners.exclude(wanted_feed_url="").values_list("wanted_feed_url", flat=True)
    was_asked_for = address_key(blog.feed_url) in map(address_key, wanted_urls)
    if was_asked_for:
        _answer(blog, owners, Answer.ACCEPTED, blog.feed_url)
    if _may_have_changed_hands(old_feed_url, blog.feed_url, by_redirect):
        if was_asked_for:
            owners.update(verified_at=None, created_at=timezone.now())
        # These give no rights, so they may outlast a redirect from the new address.
        blog.ownerships.exclude(verified_at=None, move_answer=Answer.ACCEPTED).delete()


def decline_move(blog: Blog, feed_url: str) -> None:
    """Answers the owners who are asking to move a locked blog to this address."""
    if feed_url:
        _answer(blog, blog.ownerships.filter(wanted_feed_url=feed_url), Answer.DECLINED, feed_url)


def _answer(blog: Blog, owners: QuerySet[Ownership], answer: Answer, feed_url: str) -> None:
    now = timezone.now()
    owners.filter(email_is_confirmed=True).update(move_email_due_at=now)
    owners.update(
        wanted_feed_url="",
        move_answer=answer,
        move_answered_at=now,
        answered_feed_url=address_without_secret(feed_url, is_withheld=not blog.public_feed_url),
    )


def _may_have_changed_hands(old_feed_url: str, new_feed_url: str, by_redirect: bool) -> bool:
    # On a shared host, a redirect may lead to a neighbour's feed.
    if by_redirect and not stays_with_blog(old_feed_url, new_feed_url):
        return True
    return not on_same_host(old_feed_url, new_feed_url)
