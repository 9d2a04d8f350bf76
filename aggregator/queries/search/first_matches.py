"""Finds the first posts of a listing that match a search, by whichever way is likely to be quickest.

Every way gives the same posts. The index is quick for a rare word, and looking at the listing's posts one by one is
quick for a common one. Each try is bounded, and the next is made only if it did not settle the matter.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from django.db.models import Q, QuerySet

from aggregator.core.db.lookups import among
from aggregator.models import Post
from aggregator.queries.search import filtering, index, vocabulary
from aggregator.rules.terms.queries import Search, wanted_terms
from aggregator.store.posts import full_text

IDS_FROM_INDEX = (400, 6000)  # The index is asked for this many ids at the first try and at the second.
# An index that cannot keep the newest matches helps only when it gives them all, so its first try is this much larger.
FACTOR_FOR_UNORDERED_INDEX = 5
MAX_POSTS_CHECKED_AT_ONCE = 2000


def first_matches(search: Search, posts: QuerySet[Post], count: int, backwards: bool = False) -> list[Post]:
    """Returns the first `count` posts that match.

    The posts must be in order of `listed_at`: the newest first, or with `backwards` the oldest.
    """
    if not search:
        return []
    finder = _Finder(search, index.anywhere(search), posts, count, backwards)
    while True:
        ids = finder.first_ids()
        found = list(posts.filter(among(ids)))
        if len(found) == len(ids):  # If one has just been hidden, the short page would pass for the listing's last.
            return found


@dataclass(frozen=True)
class _Finder:
    """Each of its tries returns the ids of the first matches, or None if it cannot tell which those are."""

    search: Search
    query: str  # This is for the index. It is empty if the search only excludes.
    posts: QuerySet[Post]
    count: int
    backwards: bool

    def first_ids(self) -> list[int]:
        few_ids, more_ids = IDS_FROM_INDEX
        if not full_text.keeps_newest():
            few_ids *= FACTOR_FOR_UNORDERED_INDEX
        attempts: list[Callable[[], list[int] | None]] = [
            partial(self._by_asking_the_index_for, few_ids),
            self._by_looking,
            partial(self._by_asking_the_index_for, more_ids),
            self._among_recent_arrivals,
        ]
        for attempt in attempts:
            ids = attempt()
            if ids is not None:
                return ids
        if self.query:
            return self._among_indexed(full_text.found_by(self.query))
        return self._listed(filtering.in_post(self.search), self.count)

    def _by_asking_the_index_for(self, limit: int) -> list[int] | None:
        if not (self.query and self._is_index_quick):
            return None
        indexed = full_text.find_ids(self.query, limit)
        if len(indexed) < limit:
            return self._among_indexed(among(indexed))
        if full_text.keeps_newest():
            return self._among_later_than(min(indexed) - 1, among(indexed))
        return None

    @cached_property
    def _is_index_quick(self) -> bool:
        """SQLite's index can stop after a few matches, unless it must first gather all the words with a beginning."""
        has_beginning = any(term.is_beginning for term in wanted_terms(self.search))
        if full_text.keeps_newest() and not has_beginning:
            return True
        return vocabulary.is_rare(self.search, IDS_FROM_INDEX[-1])

    def _by_looking(self) -> list[int] | None:
        for horizon in filtering.HORIZONS:
            near_ids = self._listed(Q(), horizon)
            ids = self._matching(near_ids)
            if len(ids) == self.count or len(near_ids) < horizon:
                return ids
            if len(ids) * filtering.HORIZONS[-1] < self.count * horizon:
                break  # Matches are too rare to fill the page within the widest horizon either.
        return None

    def _among_recent_arrivals(self) -> list[int] | None:
        last_old_id = filtering.last_id_before_recent()
        if not (self.query and last_old_id):
            return None
        return self._among_later_than(last_old_id, full_text.found_by(self.query, last_old_id))

    def _among_later_than(self, last_old_id: int, is_indexed: Q) -> list[int] | None:
        """Tries the posts that the index found, which are all that it has with ids above `last_old_id`."""
        if self.backwards:
            return None
        ids = self._among_indexed(is_indexed)
        if len(ids) < self.count:
            return None
        # A post that arrived earlier may yet be listed among these. Such posts are looked at one by one, if few.
        last_listed_at = Post.objects.filter(pk=ids[-1]).values("listed_at")
        listed_among = Post.objects.filter(pk__lte=last_old_id, listed_at__gte=last_listed_at).order_by("-listed_at")
        old_ids = list(listed_among.values_list("pk", flat=True)[: filtering.HORIZONS[0]])
        if len(old_ids) == filtering.HORIZONS[0]:
            return None
        if old_matches := self._matching(self._listed(among(old_ids))):
            return self._listed(among(ids + old_matches), self.count)
        return ids

    def _among_indexed(self, is_indexed: Q) -> list[int]:
        if index.is_exact(self.search):
            return self._listed(is_indexed, self.count)
        return self._matching(self._listed(is_indexed))

    def _listed(self, condition: Q, count: int | None = None) -> list[int]:
        """Returns the ids of the listing's posts that meet a condition, in order."""
        return list(self.posts.filter(condition).values_list("pk", flat=True)[:count])

    def _matching(self, ids: list[int]) -> list[int]:
        """Returns the first `count` of these posts that match. It checks them in parts, so as to read few texts."""
        matches: list[int] = []
        start = 0
        while start < len(ids) and len(matches) < self.count:
            part = ids[start : start + min(start + 2 * self.count, MAX_POSTS_CHECKED_AT_ONCE)]
            matching = Post.objects.filter(among(part), filtering.in_post(self.search))
            matching_ids = set(matching.values_list("pk", flat=True))
            matches += [post_id for post_id in part if post_id in matching_ids]
            start += len(part)
        return matches[: self.count]
