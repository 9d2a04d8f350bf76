"""Makes the conditions that a post must meet from a request's filters.

The functions here take a list of filters, all of which apply: the request's own, and that of a saved list if the
request names one.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import Exists, OuterRef, Q

from aggregator.core.db.prepared import LazyQuery
from aggregator.core.error_codes import Code
from aggregator.core.errors import Invalid
from aggregator.models import Caller, Label, Pick, Reader, SavedList
from aggregator.models.posts import is_later_copy
from aggregator.models.readers import muted_by
from aggregator.queries.listings.filters import (
    RANKED_BY,
    PostFilter,
    PostSort,
    SavableFilter,
    Texts,
    Window,
    labels_meant,
)
from aggregator.queries.read_state import is_read_by
from aggregator.queries.search import filtering
from aggregator.rules.terms.queries import Search, read_search
from aggregator.store.posts.indexing import author_key, category_key, tag_key

MAX_POSTS_OF_RARE_LABEL = 5000
# A subquery is wrapped in `LazyQuery` where the page that uses it should still be prepared (see `post_rows.py`).
PERSONAL_CONDITIONS: dict[str, Callable[[Reader], Q]] = {
    "unread": lambda reader: ~Q(LazyQuery(is_read_by, reader.pk)),
    "saved": lambda reader: Q(pk__in=reader.picked(Pick.Kind.SAVED)),
    "following": lambda reader: Q(blog__in=reader.following),
}


@dataclass(frozen=True)
class Conditions:
    """What a post must meet. Labels and words are kept apart, because each has an index of its own to start from."""

    plain: Q
    labels: list[list[str]]  # A post must have at least one key of each list.
    search: Search
    # These three change no result. They help `by_date.py` to choose an index.
    match_few_posts: bool = False
    is_of_one_blog: bool = False
    languages: Texts = ()

    def whole(self) -> Q:
        """Returns all the conditions as one."""
        if self.search:
            return self.without_search() & filtering.in_post(self.search)
        return self.without_search()

    def for_every_match(self) -> Q:
        """Returns what `whole` does, for a query that reads all the matches and so must start from an index."""
        has_labels = map(_is_among_labelled, self.labels)
        if self.search:
            return Q(self.plain, *has_labels, filtering.by_index(self.search))
        return Q(self.plain, *has_labels)

    def for_many_matches(self) -> Q:
        """Returns what `whole` does, in the quickest form for a query that wants some thousand matches."""
        if self.search:
            return self.from_rare_labels() & filtering.for_many_posts(self.search)
        return self.from_rare_labels()

    def without_search(self) -> Q:
        has_labels = [LazyQuery(_has_any_label, keys) for keys in self.labels]
        return self.plain & Q(*has_labels)

    def from_rare_labels(self) -> Q:
        """Returns what `without_search` does, so that the query starts from the posts of any label that has few."""
        has_labels = [_has_any_label(keys) if are_common(keys) else _is_among_labelled(keys) for keys in self.labels]
        return Q(self.plain, *has_labels)

    def also(self, condition: Q) -> "Conditions":
        """Returns these conditions with one more."""
        return replace(self, plain=self.plain & condition)


def are_common(keys: list[str]) -> bool:
    """Says whether these labels have too many posts for a query to fetch them all."""
    return Label.objects.filter(key__in=keys)[MAX_POSTS_OF_RARE_LABEL:].exists()


def _has_any_label(keys: list[str]) -> Exists:
    return Exists(Label.objects.filter(post=OuterRef("pk"), key__in=keys))


def _is_among_labelled(keys: list[str]) -> Q:
    return Q(pk__in=Label.objects.filter(key__in=keys).values("post"))


def with_saved_list(asked: SavableFilter, caller: Caller) -> list[SavableFilter]:
    """Returns the request's filter, followed by that of the saved list that it names, if any."""
    if not isinstance(asked, PostFilter) or asked.list is None:
        return [asked]
    saved_list = SavedList.objects.owned_by(caller).filter(pk=asked.list).first()
    if saved_list is None:
        raise Invalid("list", "give the id of one of your lists, and send your token", Code.NOT_FOUND)
    return [asked, SavableFilter.parse(saved_list.filter)]


def listing_conditions(filters: list[SavableFilter], caller: Caller, now: datetime) -> Conditions:
    """Returns the filters' conditions, and with them the condition by which each article shows once."""
    conditions = conditions_of(filters, caller, now)
    if is_copy := later_copy_condition(filters, caller, now):
        return conditions.also(~is_copy)
    return conditions


def conditions_of(filters: list[SavableFilter], caller: Caller, now: datetime) -> Conditions:
    """Returns what the filters and the caller's muted blogs ask of a post. Copies of an article are not left out."""
    plain: list[Q] = []
    labels: list[list[str]] = []
    search: Search = ()
    for post_filter in filters:
        plain += post_filter.conditions()
        for name in post_filter.personal:
            plain.append(PERSONAL_CONDITIONS[name](require_reader(name, caller)))
        labels += _label_keys_of(post_filter)
        clauses = read_search(post_filter.q)
        search += clauses
        if post_filter.q and not clauses:  # A query with no word in it matches nothing.
            plain.append(Q(pk__in=[]))

    window = next((post_filter.window for post_filter in filters if post_filter.window), Window.ALL)
    if window.length:
        plain.append(Q(listed_at__gte=now - window.length))

    # This is for the code that counts or marks posts without ranking them.
    is_ranked_only = any(isinstance(post_filter, PostFilter) and post_filter.ranked_only for post_filter in filters)
    if is_ranked_only and (score := RANKED_BY.get(sort_of(filters))):
        plain.append(Q((f"{score}__gt", 0)))

    if is_not_muted := mute_condition(filters, caller):
        plain.append(is_not_muted)

    return Conditions(
        Q(*plain),
        labels,
        search,
        match_few_posts=any(post_filter.saved for post_filter in filters),
        is_of_one_blog=_is_of_one_blog(filters),
        languages=next((post_filter.language for post_filter in filters if post_filter.language), ()),
    )


def sort_of(filters: list[SavableFilter]) -> PostSort:
    return next((post_filter.sort for post_filter in filters if post_filter.sort), PostSort.LATEST)


def mute_condition(filters: list[SavableFilter], caller: Caller) -> Q:
    """Leaves out the caller's muted blogs, unless one blog or particular posts were asked for by name."""
    names_an_address = any(post_filter.url for post_filter in filters)
    if spans_blogs(filters) and not names_an_address and muted_by(caller):
        return ~Q(blog__in=muted_by(caller))
    return Q()


def later_copy_condition(filters: list[SavableFilter], caller: Caller, now: datetime) -> Q | None:
    """Returns the condition for the posts to leave out so that each article shows once, or None if all may show."""
    if not spans_blogs(filters):
        return None
    # Reading an article must not bring out its copy, so the original counts whether it has been read or not.
    read_or_not = [replace(post_filter, unread=False) for post_filter in filters]
    return is_later_copy(conditions_of(read_or_not, caller, now).whole())


def spans_blogs(filters: list[SavableFilter]) -> bool:
    """Says whether a listing mixes blogs, rather than asking for one blog, for given ids or for bookmarks."""
    names_posts = any(post_filter.ids is not None or post_filter.saved for post_filter in filters)
    return not names_posts and not _is_of_one_blog(filters)


def require_reader(parameter: str, caller: Caller) -> Reader:
    """Returns the caller if it is a reader, and otherwise raises `Invalid` for the parameter that needs one."""
    if not isinstance(caller, Reader):
        raise Invalid(parameter, "this needs a reader's token", Code.TOKEN_REQUIRED)
    return caller


def _is_of_one_blog(filters: list[SavableFilter]) -> bool:
    return any(post_filter.blog and len(post_filter.blog) == 1 for post_filter in filters)


def _label_keys_of(post_filter: SavableFilter) -> list[list[str]]:
    """Returns a list of label keys for each of `tag`, `author` and `category` that the filter sets."""
    kinds = ((tag_key, post_filter.tag), (author_key, post_filter.author), (category_key, post_filter.category))
    return [_label_keys(key_of, values) for key_of, values in kinds if values]


def _label_keys(key_of: Callable[[str], str], values: Texts) -> list[str]:
    names = labels_meant(values, lambda name: Label.objects.filter(key=key_of(name)).exists())
    return [key_of(name) for name in names]
