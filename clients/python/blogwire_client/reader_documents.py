"""Declares the types of what a reader keeps. Days are ISO 8601 text, which `date.fromisoformat` reads."""

from typing import Literal, TypedDict

from blogwire_client.documents import PostFilter

PickKind = Literal["saved", "following", "muted"]


class ReadMark(TypedDict):
    blog: int
    post: int | None
    up_to_post: int | None
    read: bool


class Picked(TypedDict):
    id: int
    removed: bool


class SavedList(TypedDict):
    id: int
    name: str
    filter: PostFilter
    feed_url: str
    etag: str


class Sync(TypedDict):
    marks: list[ReadMark]
    saved: list[Picked]
    following: list[Picked]
    muted: list[Picked]
    lists: list[SavedList] | None  # These are all of the reader's lists, or None if none of them has changed.
    cursor: str
    more: bool
    changes_cursor: str  # A device that has followed the changes this far need not ask for them.


class DeviceCode(TypedDict):
    code: str
    expires_at: str


class ReaderDevice(TypedDict):
    id: int
    name: str
    created_at: str
    seen_on: str | None
    is_current: bool


class NewAppPassword(TypedDict):
    url: str
    username: str
    password: str


class AppSignIn(TypedDict):
    url: str
    username: str
    created_at: str
    seen_on: str | None
