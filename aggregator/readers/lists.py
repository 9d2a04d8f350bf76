"""Saved lists: stored filters that the query layer runs."""

import secrets
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from aggregator.core.errors import Conflict, Invalid
from aggregator.core.text import clean_line
from aggregator.listings.filters import SavableFilter
from aggregator.models import Reader, SavedList, StaffToken
from aggregator.site.credentials import note_visit

MOST_LISTS = 50  # for each reader


@transaction.atomic
def create(owner: Reader | StaffToken, name: str, given: Mapping[str, Any]) -> SavedList:
    reader = Reader.objects.select_for_update().get(pk=owner.pk) if isinstance(owner, Reader) else None
    if reader and reader.lists.count() >= MOST_LISTS:
        raise Conflict(f"A reader may keep {MOST_LISTS} lists.")
    return change(SavedList(reader=reader, key=secrets.token_urlsafe(24)), name, given)


def change(saved: SavedList, name: str | None, given: Mapping[str, Any] | None) -> SavedList:
    if name is not None:
        saved.name = clean_line(name)
        if not 0 < len(saved.name) <= 100:
            raise Invalid("name", "give 1 to 100 characters")
    if given is not None:
        parsed = SavableFilter.parse(given)
        if parsed.unread and not saved.reader_id:
            raise Invalid("unread", "only a reader's list can have this")
        saved.filter = parsed.chosen()
    saved.save()
    return saved


def with_feed(key: str) -> SavedList | None:
    """Following a list's feed keeps its reader from expiring."""
    saved = SavedList.objects.select_related("reader").filter(key=key).first()
    if saved and saved.reader:
        note_visit(saved.reader)
    return saved


def feed_url(saved: SavedList, origin: str) -> str:
    return f"{origin}/api/v1/lists/{saved.key}.atom"
