"""Decides which changes a reader gets with `following=true`."""

from dataclasses import dataclass

from django.db.models import Q

from aggregator.models import EndedFollow, Pick
from aggregator.models.readers import picked_by
from aggregator.store.changelog.recording import REMOVALS


@dataclass(frozen=True)
class FollowedBlogs:
    """The ids of the blogs whose changes reach one reader."""

    # These are the blogs of `posts/?following=true`. All their changes are let through.
    listed: frozenset[int]
    # These were followed, but are muted or deleted. The reader may still hold their posts, so removals are let through.
    unlisted: frozenset[int]

    def lets_through(self, change_type: str, blog_id: int) -> bool:
        return blog_id in self.listed or (change_type in REMOVALS and blog_id in self.unlisted)

    def condition(self) -> Q:
        """Returns `lets_through` as a condition for a query of changes."""
        return Q(blog_id__in=self.listed) | Q(type__in=REMOVALS, blog_id__in=self.unlisted)


def followed_by(reader_id: int) -> FollowedBlogs:
    # The follows are read before the ended ones, so that a blog that is deleted meanwhile is among one or the other.
    followed = frozenset(picked_by(reader_id, kind=Pick.Kind.FOLLOWING))
    deleted = frozenset(EndedFollow.objects.filter(reader=reader_id).values_list("blog_id", flat=True))
    muted = frozenset(picked_by(reader_id, kind=Pick.Kind.MUTED))
    return FollowedBlogs(listed=followed - muted, unlisted=deleted | (followed & muted))
