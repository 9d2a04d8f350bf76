"""Saved lists: stored filters that the query layer runs."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import orjson
from django.db import transaction
from django.utils.http import parse_etags

from aggregator.core.errors import Conflict, Invalid, Missing, Stale
from aggregator.core.hashing import hash64
from aggregator.core.text import clean_line
from aggregator.models import Reader, SavedList, StaffToken
from aggregator.people.readers.syncing import locked_reader
from aggregator.queries.listings.filters import SavableFilter
from aggregator.store.credentials import note_visit

MOST_LISTS = 50  # for each reader
MOST_BYTES = 100_000  # in the filters of all of a reader's lists, as JSON
LARGEST_FILTER = 8000  # bytes, as JSON


@transaction.atomic
def create(owner: Reader | StaffToken, name: str, given: Mapping[str, Any]) -> SavedList:
    reader = locked_reader(owner) if isinstance(owner, Reader) else None
    saved = change(SavedList(reader=reader, key=secrets.token_urlsafe(24), filter={}), name, given)
    if reader:
        refuse_too_many(reader)
    return saved


@contextmanager
def locked(owner: Reader | StaffToken, list_id: int, if_match: str | None) -> Iterator[SavedList]:
    """To be changed or deleted. `if_match` is as the header of that name."""
    with transaction.atomic():
        if isinstance(owner, Reader):
            locked_reader(owner)  # since its lists share one limit
        if not (saved := SavedList.objects.owned_by(owner).select_for_update().filter(pk=list_id).first()):
            raise Missing("You have no such list.")
        # A proxy that compresses a response makes its tag weak, and it still names this version.
        if if_match is not None and not {"*", etag(saved), f"W/{etag(saved)}"}.intersection(parse_etags(if_match)):
            raise Stale("This list has changed since you read it. Read it again, and send its new etag.")
        yield saved


def etag(saved: SavedList) -> str:
    return f'"{hash64(orjson.dumps([saved.name, saved.filter], option=orjson.OPT_SORT_KEYS)) % 2**64:x}"'


def change(saved: SavedList, name: str | None, given: Mapping[str, Any] | None) -> SavedList:
    """Saves the list, within `create` or `locked`, whose transaction a refusal undoes."""
    size_before = _size(saved.filter)
    if name is not None:
        saved.name = clean_line(name)
        if not 0 < len(saved.name) <= 100:
            raise Invalid("name", "give 1 to 100 characters")
    if given is not None:
        parsed = SavableFilter.parse(given)
        if parsed.personal and not saved.reader_id:
            raise Invalid(parsed.personal[0], "only a reader's list can have this")
        saved.filter = parsed.chosen()
    has_grown = _size(saved.filter) > size_before  # a list that is over a limit can always be made smaller
    if has_grown and _size(saved.filter) > LARGEST_FILTER:
        raise Invalid("filter", f"a list's filter may take {LARGEST_FILTER} bytes. Give fewer or shorter values")
    saved.save()
    if has_grown and saved.reader:
        refuse_too_large(saved.reader)
    return saved


def refuse_too_many(reader: Reader) -> None:
    if reader.lists.count() > MOST_LISTS:
        raise Conflict(f"A reader may keep {MOST_LISTS} lists.")


def refuse_too_large(reader: Reader) -> None:
    if sum(map(_size, reader.lists.values_list("filter", flat=True))) > MOST_BYTES:
        raise Conflict(f"A reader's lists may take {MOST_BYTES} bytes in all. Delete or shorten one.")


def _size(chosen: Mapping[str, Any]) -> int:
    return len(orjson.dumps(chosen))


def with_feed(key: str) -> SavedList | None:
    """Following a list's feed keeps its reader from expiring."""
    saved = SavedList.objects.select_related("reader").filter(key=key).first()
    if saved and saved.reader:
        note_visit(saved.reader)
    return saved


def feed_url(saved: SavedList, origin: str) -> str:
    return f"{origin}/api/v1/lists/{saved.key}.atom"
