"""What a reader keeps."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self, Unpack

from blogwire_client.client import Client
from blogwire_client.documents import DeviceCode, PickKind, PostFilter, ReadMark, SavedList
from blogwire_client.errors import Expired


@dataclass
class Picks:
    """A device's copy of a reader's bookmarks, follows or mutes."""

    kind: PickKind
    ids: set[int] = field(default_factory=set)
    cursor: str = ""


class Reader(Client):
    """A client with a reader's token. Its listings leave out muted blogs."""

    @classmethod
    def new(cls, url: str, code: str | None = None, **options: Any) -> Self:
        """A new reader or, with another device's code, that one. Keep its `token`."""
        body = {} if code is None else {"code": code}
        return cls(url, token=Client(url, **options).send("POST", "readers/", body)["token"], **options)

    def device_code(self) -> DeviceCode:
        return self.send("POST", "me/devices/")

    def join(self, code: str) -> None:
        """Makes this reader and the one that gave the code into one, which has all that either had."""
        self.send("POST", "readers/", {"code": code})

    def sign_others_out(self) -> None:
        self.send("DELETE", "me/devices/")

    def add(self, kind: PickKind, id: int) -> None:
        """Bookmarks a post, or follows or mutes a blog."""
        self.send("PUT", f"me/{kind}/{id}/")

    def remove(self, kind: PickKind, id: int) -> None:
        self.send("DELETE", f"me/{kind}/{id}/")

    def sync(self, picks: Picks) -> Picks:
        """Brings the copy up to date, from nothing if its cursor has expired, and returns it."""
        with suppress(Expired):
            return self._catch_up(picks)
        picks.ids, picks.cursor = set(), ""
        return self._catch_up(picks)

    def mark(
        self,
        *,
        read: bool = True,
        posts: Sequence[int] | None = None,
        blog: int | None = None,
        all: bool | None = None,
        filter: PostFilter | None = None,
        up_to: str | None = None,
    ) -> None:
        """Give posts, a blog, or all that `posts(**filter)` gives. A change cursor in `up_to` spares later posts."""
        post_ids = None if posts is None else list(posts)
        body = {"posts": post_ids, "blog": blog, "all": all, "filter": filter, "up_to": up_to}
        self.send("POST", "me/read/" if read else "me/unread/", _given(body))

    def marks(self, since: str = "") -> tuple[list[ReadMark], str]:
        """The marks since a cursor, or all, and the next cursor. Raises `Expired` if the device must start over."""
        pages = list(self._since("me/read/", since))
        return [mark for page in pages for mark in page["results"]], pages[-1]["cursor"]

    def unread(self, **filters: Unpack[PostFilter]) -> dict[int, int]:
        """Counts, by blog."""
        return {it["blog"]: it["unread"] for it in self.get("me/unread/", **filters)["results"]}

    def lists(self) -> list[SavedList]:
        return self.get("lists/")["results"]

    def create_list(self, name: str, filter: PostFilter) -> SavedList:
        return self.send("POST", "lists/", {"name": name, "filter": filter})

    def update_list(self, saved: SavedList, name: str | None = None, filter: PostFilter | None = None) -> SavedList:
        """Raises `Stale` if another device has changed it since `saved` was read, as `delete_list` does."""
        body = _given({"name": name, "filter": filter})
        return self.send("PATCH", f"lists/{saved['id']}/", body, if_match=saved["etag"])

    def delete_list(self, saved: SavedList) -> None:
        self.send("DELETE", f"lists/{saved['id']}/", if_match=saved["etag"])

    def _catch_up(self, picks: Picks) -> Picks:
        for page in self._since(f"me/{picks.kind}/", picks.cursor):
            for it in page["results"]:
                (picks.ids.discard if it["removed"] else picks.ids.add)(it["id"])
            picks.cursor = page["cursor"]
        return picks


def _given(body: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in body.items() if value is not None}
