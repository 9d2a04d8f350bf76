"""Puts follows and mutes in the terms of a feed reader, which knows only subscriptions.

A reader is subscribed to the blogs that they follow or, if they follow none, to all members. A muted blog is left out.
"""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from aggregator.core.db.lookups import among
from aggregator.models import Blog, Reader
from aggregator.people.readers import picks
from aggregator.people.readers.picks import Kind
from aggregator.people.readers.syncing import locked_reader
from aggregator.queries.listings.filters import PostFilter


def subscribed_blogs(reader: Reader) -> QuerySet[Blog]:
    blogs = Blog.objects.public().exclude(among(reader.muted))
    return blogs.filter(among(reader.following)) if reader.following else blogs


def subscribed_posts(reader: Reader) -> PostFilter:
    """Returns the filter for those blogs' posts. Every listing leaves out the muted blogs by itself."""
    return PostFilter(following=bool(reader.following))


@transaction.atomic
def subscribe(reader: Reader, blog_ids: Sequence[int]) -> None:
    """Makes no first follow, because that would end all of the reader's other subscriptions."""
    if locked_reader(reader).following:
        picks.add_many(reader, Kind.FOLLOWING, blog_ids)
    picks.remove_many(reader, Kind.MUTED, blog_ids)


@transaction.atomic
def unsubscribe(reader: Reader, blog_ids: Sequence[int]) -> None:
    """Unfollows the blogs. If that leaves no follow, they are muted, or they would come back with all the others."""
    picks.remove_many(reader, Kind.FOLLOWING, blog_ids)
    if not reader.picked(Kind.FOLLOWING).exists():
        picks.add_many(reader, Kind.MUTED, blog_ids)
