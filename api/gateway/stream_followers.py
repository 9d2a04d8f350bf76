"""Keeps track of what the readers of streams with `following=true` follow, for as long as their streams are open.

Whenever the log moves, one query for all those streams shows whose picks may have changed. Only theirs are read again.
"""

import asyncio
from dataclasses import dataclass
from weakref import WeakSet

from aggregator.core.db.lookups import among
from aggregator.core.errors import Unidentified
from aggregator.models import Device
from aggregator.outputs.sync.followed_blogs import FollowedBlogs, followed_by
from api.gateway.fair_queue import Requester
from api.gateway.pools import STREAMS, silence_unawaited_error

ALL_FOLLOWERS = Requester("the follows of open streams")


@dataclass(eq=False)
class Follower:
    """The reader of one stream, who is known by their token so that the stream ends when the token does."""

    token_hash: str
    # This is None until the first check, and once the token is no longer known.
    blogs: FollowedBlogs | None = None
    # The reader's id and `last_mark` when `blogs` was read. Every follow and mute raises the latter.
    version: tuple[int, int] | None = None
    # The head of the change log before the last check.
    checked_after: int = -1


class StreamFollowers:
    def __init__(self) -> None:
        self._open: WeakSet[Follower] = WeakSet()  # A follower leaves this set when its stream is gone.
        self._checking: asyncio.Task[None] | None = None

    async def blogs_of(self, follower: Follower, head: int) -> FollowedBlogs:
        """Returns the follower's blogs as they were at some time after this change was logged.

        Raises `Unidentified` if the token has ended.
        """
        self._open.add(follower)
        while follower.checked_after < head:
            if not self._checking or self._checking.done():
                self._checking = asyncio.create_task(STREAMS.run(ALL_FOLLOWERS, _check, list(self._open), head))
                self._checking.add_done_callback(silence_unawaited_error)
            await asyncio.shield(self._checking)
        if follower.blogs is None:
            raise Unidentified("The token is no longer known.")
        return follower.blogs


def _check(followers: list[Follower], head: int) -> None:
    devices = Device.objects.filter(among({follower.token_hash for follower in followers}, "secret_hash"))
    rows = devices.values_list("secret_hash", "reader", "reader__last_mark")
    versions = {token_hash: (reader_id, last_mark) for token_hash, reader_id, last_mark in rows}
    for follower in followers:
        version = versions.get(follower.token_hash)
        if version != follower.version:
            follower.blogs = followed_by(version[0]) if version else None
            follower.version = version
        follower.checked_after = head
