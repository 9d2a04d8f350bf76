"""Keeps the filters of announcers and saved lists working when staff rename a category or a group."""

from collections.abc import Callable

from django.db import transaction

from aggregator.core.words import fold_label
from aggregator.models import Announcer, SavedList
from aggregator.people.readers import lists


def follow_category(old_slug: str, new_slug: str) -> None:
    _replace_in_filters("category", lambda slug: new_slug if slug == old_slug else slug)


def follow_group(old_key: str, new_key: str) -> None:
    _replace_in_filters("group", lambda name: new_key if fold_label(name) == old_key else name)


@transaction.atomic
def _replace_in_filters(parameter: str, renamed: Callable[[str], str]) -> None:
    """Call this before anything that locks the change log, since it locks readers."""

    def is_affected(row: Announcer | SavedList) -> bool:
        return any(renamed(value) != value for value in row.filter.get(parameter, ()))

    def update(row: Announcer | SavedList) -> None:
        for locked in filter(is_affected, type(row).objects.select_for_update().filter(pk=row.pk)):
            locked.filter[parameter] = sorted(set(map(renamed, locked.filter[parameter])))
            locked.save(update_fields=["filter"])

    for announcer in filter(is_affected, Announcer.objects.all()):
        update(announcer)
    saved_lists = SavedList.objects.filter(filter__has_key=parameter).order_by("reader_id", "pk")
    for saved in filter(is_affected, saved_lists):
        if saved.reader:
            lists.note_change(saved.reader)
        update(saved)
