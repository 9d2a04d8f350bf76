"""Reads and changes a reader's bookmarks, follows, mutes, read marks, saved lists and ways of signing in."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self, Unpack

from blogwire_client.client import Client
from blogwire_client.documents import PostFilter
from blogwire_client.errors import Expired, Refused
from blogwire_client.reader_documents import (
    AppSignIn,
    DeviceCode,
    NewAppPassword,
    PickKind,
    ReaderDevice,
    ReadMark,
    SavedList,
    Sync,
)


@dataclass
class Picks:
    """Holds a device's copy of a reader's bookmarks, follows or mutes."""

    kind: PickKind
    ids: set[int] = field(default_factory=set)
    cursor: str = ""


class Reader(Client):
    """Calls the API with a reader's token, so that listings leave out the reader's muted blogs."""

    @classmethod
    def new(cls, url: str, code: str | None = None, *, device_name: str | None = None, **options: Any) -> Self:
        """Returns a new reader or, given a code from another device, that device's reader. Keep its `token`."""
        body = _without_none({"code": code, "device_name": device_name})
        token = Client(url, **options).send("POST", "readers/", body)["token"]
        return cls(url, token=token, **options)

    def delete(self) -> None:
        """Deletes this reader, with all that it keeps."""
        self.send("DELETE", "me/")

    def devices(self) -> list[ReaderDevice]:
        return list(self._listing("me/devices/"))

    def device_code(self) -> DeviceCode:
        return self.send("POST", "me/devices/")

    def join(self, code: str) -> None:
        """Makes this reader and the one that gave the code into one, which has all that either had."""
        self.send("POST", "readers/", {"code": code})

    def sign_out(self, device: int) -> None:
        self.send("DELETE", f"me/devices/{device}/")

    def sign_others_out(self) -> None:
        """Signs every other device out, and ends the app password."""
        self.send("DELETE", "me/devices/")

    def app_password(self) -> AppSignIn | None:
        """Says when the app password was made and last used, or returns None if there is none."""
        try:
            return self.get("me/app-password/")
        except Refused as refusal:
            if refusal.code == "not_found":
                return None
            raise

    def new_app_password(self) -> NewAppPassword:
        """Returns what to type into a feed reader app. It is given only once, and any earlier password ends."""
        return self.send("POST", "me/app-password/")

    def end_app_password(self) -> None:
        self.send("DELETE", "me/app-password/")

    def catch_up(self, since: str = "") -> Iterator[Sync]:
        """Yields pages of the marks, picks and lists that have changed since a cursor, or with no cursor all of them.

        Raises `Expired` if the device must forget its copy and start over.
        """
        return self._pages_since("me/sync/", since)

    def add(self, kind: PickKind, id: int) -> None:
        """Bookmarks a post, or follows or mutes a blog."""
        self.send("PUT", f"me/{kind}/{id}/")

    def remove(self, kind: PickKind, id: int) -> None:
        self.send("DELETE", f"me/{kind}/{id}/")

    def sync(self, picks: Picks) -> Picks:
        """Brings the copy up to date, from nothing if its cursor has expired, and returns it."""
        with suppress(Expired):
            return self._update(picks)
        picks.ids = set()
        picks.cursor = ""
        return self._update(picks)

    def mark(
        self,
        *,
        read: bool = True,
        posts: Sequence[int] | None = None,
        blog: int | None = None,
        all: bool | None = None,
        filter: PostFilter | None = None,
        up_to: str | None = None,
        at: str | None = None,
    ) -> None:
        """Marks as read or unread some posts, one blog's posts, or all the posts that `posts(**filter)` yields.

        With a change cursor in `up_to`, the posts that came after that cursor are left as they are. `at` is the time
        of a mark that was made offline, which leaves alone the posts that have been marked since.
        """
        post_ids = None if posts is None else list(posts)
        body = {"posts": post_ids, "blog": blog, "all": all, "filter": filter, "up_to": up_to, "at": at}
        self.send("POST", "me/read/" if read else "me/unread/", _without_none(body))

    def marks(self, since: str = "") -> tuple[list[ReadMark], str]:
        """Returns the marks made since a cursor (or all marks), and the next cursor.

        Raises `Expired` if the device must start over.
        """
        pages = list(self._pages_since("me/read/", since))
        return [mark for page in pages for mark in page["results"]], pages[-1]["cursor"]

    def unread(self, **filters: Unpack[PostFilter]) -> dict[int, int]:
        """Returns the number of unread posts for each blog's id."""
        return {count["blog"]: count["unread"] for count in self.get("me/unread/", **filters)["results"]}

    def lists(self) -> list[SavedList]:
        return self.get("lists/")["results"]

    def create_list(self, name: str, filter: PostFilter) -> SavedList:
        return self.send("POST", "lists/", {"name": name, "filter": filter})

    def update_list(self, saved: SavedList, name: str | None = None, filter: PostFilter | None = None) -> SavedList:
        """Raises `Stale` if another device has changed the list since `saved` was read, as `delete_list` does."""
        body = _without_none({"name": name, "filter": filter})
        return self.send("PATCH", f"lists/{saved['id']}/", body, if_match=saved["etag"])

    def delete_list(self, saved: SavedList) -> None:
        self.send("DELETE", f"lists/{saved['id']}/", if_match=saved["etag"])

    def _update(self, picks: Picks) -> Picks:
        for page in self._pages_since(f"me/{picks.kind}/", picks.cursor):
            for pick in page["results"]:
                if pick["removed"]:
                    picks.ids.discard(pick["id"])
                else:
                    picks.ids.add(pick["id"])
            picks.cursor = page["cursor"]
        return picks


def _without_none(body: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in body.items() if value is not None}
