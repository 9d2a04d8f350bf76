"""Saved lists: stored filters that the query layer runs."""

import secrets
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from aggregator.core.errors import Conflict, Invalid, Unidentified
from aggregator.core.parameters import LARGEST_ID
from aggregator.core.text import clean_line
from aggregator.listings.filters import PostFilter
from aggregator.models import Reader, SavedList
from aggregator.site.credentials import Caller, note_visit

MOST_LISTS = 50  # for each reader
KEYS = [field.name for field in fields(PostFilter) if field.name != "list"]


def lists_of(caller: Caller) -> QuerySet[SavedList]:
    if caller is None:
        raise Unidentified("Lists need a reader's or a staff token.")
    return SavedList.objects.filter(reader=caller if isinstance(caller, Reader) else None).order_by("pk")


@transaction.atomic
def create(caller: Caller, name: str, given: Mapping[str, Any]) -> SavedList:
    reader = Reader.objects.select_for_update().get(pk=caller.pk) if isinstance(caller, Reader) else None
    if lists_of(caller).count() >= MOST_LISTS and reader:
        raise Conflict(f"A reader may keep {MOST_LISTS} lists.")
    return change(SavedList(reader=reader, key=secrets.token_urlsafe(24)), name, given)


def change(saved: SavedList, name: str | None, given: Mapping[str, Any] | None) -> SavedList:
    if name is not None:
        saved.name = clean_line(name)
        if not 0 < len(saved.name) <= 100:
            raise Invalid("name", "give 1 to 100 characters")
    if given is not None:
        if unknown := sorted(set(given) - set(KEYS)):
            raise Invalid("filter", f"{unknown[0]!r} is not one of {', '.join(KEYS)}")
        parsed = PostFilter.parse(given)
        if parsed.unread and not saved.reader_id:
            raise Invalid("unread", "only a reader's list can have this")
        saved.filter = {name: getattr(parsed, name) for name in parsed.spelt()}
    saved.save()
    return saved


def filter_of(name: str, caller: Caller) -> PostFilter:
    """The filter of the caller's list with this id."""
    is_id = name.isascii() and name.isdecimal() and int(name) <= LARGEST_ID
    if not is_id or caller is None or not (saved := lists_of(caller).filter(pk=name).first()):
        raise Invalid("list", "give the id of one of your lists, and send your token")
    return PostFilter.parse(saved.filter)


def with_feed(key: str) -> SavedList | None:
    """Following a list's feed keeps its reader from expiring."""
    saved = SavedList.objects.select_related("reader").filter(key=key).first()
    if saved and saved.reader:
        note_visit(saved.reader)
    return saved


def feed_url(saved: SavedList, origin: str) -> str:
    return f"{origin}/api/v1/lists/{saved.key}.atom"
