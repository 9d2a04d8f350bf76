"""From filters, and a saved list that they name, to what a post must meet."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import Exists, OuterRef, Q

from aggregator.core.db.prepared import LazyQuery
from aggregator.core.errors import Invalid
from aggregator.models import Caller, Label, Pick, Reader, SavedList
from aggregator.models.posts import is_later_copy
from aggregator.models.readers import is_read_by, muted_by
from aggregator.queries.listings.filters import PostFilter, SavableFilter, Texts, Window, labels_meant
from aggregator.queries.search import filtering
from aggregator.rules.terms.queries import Search, terms
from aggregator.store.posts.indexing import author_key, category_key, tag_key

PERSONAL: dict[str, Callable[[Reader], Q]] = {
    "unread": lambda reader: ~Q(LazyQuery(is_read_by, reader.pk)),
    "saved": lambda reader: Q(pk__in=reader.picked(Pick.Kind.SAVED)),
    "following": lambda reader: Q(blog__in=reader.following),
}


@dataclass(frozen=True)
class Conditions:
    """What a post must meet. Labels and words stand apart, since each has an index of its own to start from."""

    plain: Q
    labels: list[list[str]]  # any key of each list
    search: Search
    are_few: bool = False  # so few that they are best read whole, and then put in order

    def whole(self) -> Q:
        labelled = [LazyQuery(_has_label, keys) for keys in self.labels]
        return self.plain & Q(*labelled) & (filtering.in_post(self.search) if self.search else Q())

    def without_search(self) -> Q:
        return replace(self, search=()).whole()

    def also(self, condition: Q) -> "Conditions":
        return replace(self, plain=self.plain & condition)


def _has_label(keys: list[str]) -> Exists:
    return Exists(Label.objects.filter(post=OuterRef("pk"), key__in=keys))


def with_saved_list(asked: SavableFilter, caller: Caller) -> list[SavableFilter]:
    if not isinstance(asked, PostFilter) or asked.list is None:
        return [asked]
    if not (saved := SavedList.objects.owned_by(caller).filter(pk=asked.list).first()):
        raise Invalid("list", "give the id of one of your lists, and send your token")
    return [asked, SavableFilter.parse(saved.filter)]


def conditions_of(filters: list[SavableFilter], caller: Caller, now: datetime) -> Conditions:
    plain = Q(*(condition for each in filters for condition in each.conditions()))
    if length := next((each.window for each in filters if each.window), Window.ALL).length:
        plain &= Q(listed_at__gte=now - length)
    if any(each.q and not terms(each.q) for each in filters):
        plain &= Q(pk__in=[])
    for name in (name for each in filters for name in each.personal):
        plain &= PERSONAL[name](reader_for(name, caller))
    if spans_blogs(filters) and not any(each.url for each in filters) and (muted := muted_by(caller)):
        plain &= ~Q(blog__in=muted)
    labels = [
        _label_keys(key, values)
        for each in filters
        for key, values in ((tag_key, each.tag), (author_key, each.author), (category_key, each.category))
        if values
    ]
    search = tuple(term for each in filters for term in terms(each.q))
    return Conditions(plain, labels, search, are_few=any(each.saved for each in filters))


def reader_for(parameter: str, caller: Caller) -> Reader:
    if not isinstance(caller, Reader):
        raise Invalid(parameter, "this needs a reader's token")
    return caller


def _label_keys(key: Callable[[str], str], values: Texts) -> list[str]:
    return list(map(key, labels_meant(values, lambda name: Label.objects.filter(key=key(name)).exists())))


def each_article_once(filters: list[SavableFilter], caller: Caller, now: datetime) -> Conditions:
    conditions, copies = conditions_of(filters, caller, now), later_copies(filters, caller, now)
    return conditions.also(~copies) if copies else conditions


def is_of_one_blog(filters: list[SavableFilter]) -> bool:
    return any(each.blog and len(each.blog) == 1 for each in filters)


def spans_blogs(filters: list[SavableFilter]) -> bool:
    """And was not asked for particular posts."""
    return not is_of_one_blog(filters) and all(each.ids is None and not each.saved for each in filters)


def later_copies(filters: list[SavableFilter], caller: Caller, now: datetime) -> Q | None:
    """What a listing leaves out so that each article shows once."""
    if not spans_blogs(filters):
        return None
    read_or_not = [replace(each, unread=False) for each in filters]  # reading an article must not bring out its copy
    return is_later_copy(conditions_of(read_or_not, caller, now).whole())
