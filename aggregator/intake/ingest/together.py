"""Storing the new posts of several polls in one transaction, which spares each most of its trips to the database.

Only the plain case goes this way. Whatever is not stored here, its own poll then stores alone.
"""

from collections.abc import Iterator
from concurrent.futures import Future
from typing import NamedTuple

from django.db import InterfaceError, OperationalError

from aggregator.feeds.topic_filters import TopicFilter, TopicRules
from aggregator.intake.ingest import copies, parts
from aggregator.intake.ingest.parts import Part
from aggregator.intake.ingest.poll_log import Report
from aggregator.models import Blog
from aggregator.store.changelog.recording import recording
from aggregator.store.poll_queue import leases
from aggregator.store.posts import categories, entry_ids, topic_filtering

MOST_BLOGS = 16


class Offer(NamedTuple):
    leased: Blog
    part: Part
    is_stored: Future[bool]


class MayHaveCopies(Exception):
    pass


class Together:
    def __init__(self, most_parts: int) -> None:
        """One transaction takes as many posts and characters as so many full parts have."""
        self._most_parts = most_parts
        self._offers: list[Offer] = []

    def offer(self, leased: Blog, part: Part) -> Future[bool]:
        """All that a poll has to store. `store` gives the answer."""
        self._offers.append(Offer(leased, part, Future()))
        return self._offers[-1].is_stored

    def store(self) -> None:
        offers, self._offers = self._offers, []
        for group in _groups(offers, self._most_parts):
            try:
                stored = _store(group) if len(group) > 1 else set()
            except (OperationalError, InterfaceError):
                raise
            except Exception:  # if it is a fault, the poll that has it meets it again, and reports it
                stored = set()
            for offer in group:
                offer.is_stored.set_result(offer.leased.pk in stored)


def _groups(offers: list[Offer], most_parts: int) -> Iterator[list[Offer]]:
    group: list[Offer] = []
    for offer in offers:
        sizes = [(len(it.part.new), it.part.characters) for it in (*group, offer)]
        posts, characters = map(sum, zip(*sizes, strict=True))
        if len(group) == MOST_BLOGS or max(posts / parts.MOST_POSTS, characters / parts.MOST_CHARACTERS) > most_parts:
            yield group
            group = []
        group.append(offer)
    yield group


def _store(group: list[Offer]) -> set[int]:
    """Gives the ids of the blogs whose posts it stored."""
    offered = {offer.leased.pk: offer.part for offer in group}
    with recording() as log:
        blogs = leases.lock_those_held([offer.leased for offer in group])
        site_rules, rules = topic_filtering.site_rules(), categories.current_rules()
        blogs = [
            blog for blog in blogs if offered[blog.pk].topic_filter == TopicFilter(TopicRules.of(blog), site_rules)
        ]
        writers = [offered[blog.pk].write(blog, log, Report(), rules, is_in_group=True) for blog in blogs]
        if copies.may_have_copies(writers, log):
            raise MayHaveCopies
        entry_ids.make_unique([post for writer in writers for post in writer.newly_named])
    return {blog.pk for blog in blogs}
