"""How the members differ from a list. Nothing is changed here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from aggregator.core.addresses import address_key
from aggregator.core.words import label
from aggregator.models import Address, Blog, ListEntry
from aggregator.rules.blogrolls.columns import read_record
from aggregator.rules.blogrolls.results import BlogList, ListedBlog, Record, Skipped
from aggregator.rules.identity.addresses import stays_with_blog
from aggregator.rules.identity.sameness import is_same_site
from aggregator.store.blogs.listed import as_listed

State = ListEntry.State


@dataclass(frozen=True)
class Kept:
    """A blog that is here and in the list."""

    blog: Blog
    listed: ListedBlog
    changes: dict[str, tuple[Any, Any]]  # what each field is, and is to be; None where it is not set
    returns: bool  # it had been dropped, or had asked to join
    is_in_doubt: bool  # it moves, and nothing but its key says that the new address is this blog's

    @property
    def stays_hidden(self) -> bool:
        return self.blog.status == Blog.Status.HIDDEN and not self.returns


@dataclass
class Difference:
    new: list[ListedBlog] = field(default_factory=list)
    kept: list[Kept] = field(default_factory=list)
    gone: list[Blog] = field(default_factory=list)
    twins: list[tuple[ListedBlog, Blog]] = field(default_factory=list)  # a second address of a blog in the list
    applied: int = 0  # public blogs that the list has looked after so far


def entry_of(blog: Blog) -> ListEntry:
    return getattr(blog, "list_entry", None) or ListEntry(blog=blog)


def difference(found: BlogList) -> Difference:
    blogs = {blog.pk: blog for blog in Blog.objects.select_related("list_entry").prefetch_related("groups")}
    owners = {key: blogs.get(pk) for key, pk in Address.objects.values_list("key", "blog")}
    result, matched = Difference(), dict[Blog, ListedBlog]()

    def doubt(listed: ListedBlog) -> tuple[bool, bool]:
        """Of two entries at addresses of one blog, the surer has its key, or else its present address."""
        blog = owners.get(key := address_key(listed.feed_url))
        if not blog:
            return False, False
        return bool(its_key := _value(blog, "key")) and listed.key != its_key, address_key(blog.feed_url) != key

    def match_by_address(entries: Iterable[ListedBlog], *, pending: bool) -> Iterator[ListedBlog]:
        """Gives the rest."""
        for listed in entries:
            blog = owners.get(address_key(listed.feed_url))
            if not blog or (blog.status == Blog.Status.PENDING) != pending:
                yield listed
            elif matched.setdefault(blog, listed) is not listed:
                result.twins.append((listed, blog))

    unknown = list(match_by_address(sorted(found.blogs, key=doubt), pending=False))
    for by in ("key", "name"):
        left = [blog for blog in blogs.values() if blog not in matched and _may_have_moved(blog, by)]
        pairs = dict(_pairs(left, unknown, by))
        taken = set(pairs.values())
        matched |= pairs
        unknown = [listed for listed in unknown if listed not in taken]

    # Requests to join come last, since a member who has moved may have asked again from the new address.
    result.new = list(match_by_address(unknown, pending=True))
    for blog, listed in matched.items():
        changed = changes(blog, listed)
        is_at_new_address = "feed_url" in changed and owners.get(address_key(listed.feed_url)) != blog
        is_in_doubt = is_at_new_address and not _has_same_name(blog, listed) and not _stays_at_home(blog, listed)
        result.kept.append(Kept(blog, listed, changed, _returns(blog), is_in_doubt))
    applied = [blog for blog in blogs.values() if entry_of(blog).state == State.APPLIED and blog.is_public]
    spared = set(_marks_of(found.skipped, owners))
    result.gone = [blog for blog in applied if blog not in matched and spared.isdisjoint(_marks(blog))]
    result.applied = len(applied)
    return result


def changes(blog: Blog, listed: ListedBlog) -> dict[str, tuple[Any, Any]]:
    """What the list says holds, and what it no longer says is taken back. What it never said is left alone."""
    entry, wanted = entry_of(blog), listed.said()
    shown, chosen = _as_read(as_listed(blog)), _as_read(as_listed(blog, chosen_only=True))
    found = {}
    for name in dict.fromkeys([*wanted, *entry.said]):
        value, is_news = wanted.get(name), wanted.get(name) != entry.said.get(name)
        if name == "feed_url":  # the feed may have redirected since, or someone may have moved it
            differs = is_news and bool(entry.said) and value != blog.feed_url
        else:
            present = shown.get(name) if value else chosen.get(name)
            differs = _comparable(name, value) != _comparable(name, present)
        if differs and name != "key" and (is_news or name not in entry.set_by_owner):
            found[name] = shown.get(name), value
    if not (blog.is_public or _returns(blog)):
        found.pop("paused", None)
    return found


def _as_read(present: ListedBlog) -> dict[str, Any]:
    """As it would come out of a list, so that an export never differs from its own site."""
    found = next(read_record(Record("", present.said())))
    return (found if isinstance(found, ListedBlog) else present).said()


def _comparable(name: str, value: Any) -> Any:
    return {label(group) for group in value or ()} - {""} if name == "groups" else value or None


def _returns(blog: Blog) -> bool:
    return blog.status == Blog.Status.PENDING or entry_of(blog).state == State.DROPPED


def _may_have_moved(blog: Blog, by: str) -> bool:
    """Two people may share a name, so that does not count for a blog that left the list earlier."""
    return by == "key" or entry_of(blog).state != State.DROPPED


def _value(blog: Blog, by: str) -> str:
    entry = entry_of(blog)
    return entry.key if by == "key" else entry.said.get("name", "")


def _pairs(blogs: Sequence[Blog], entries: Sequence[ListedBlog], by: str) -> Iterator[tuple[Blog, ListedBlog]]:
    """Those that alone, on each side, have some key or name."""
    here, there = Counter(_value(blog, by) for blog in blogs), Counter(getattr(listed, by) for listed in entries)
    named = {getattr(listed, by): listed for listed in entries}
    for blog in blogs:
        if (value := _value(blog, by)) and here[value] == there[value] == 1 and not _took_its_row(blog, named[value]):
            yield blog, named[value]


def _took_its_row(blog: Blog, listed: ListedBlog) -> bool:
    """A key of digits may be only a row's number, so it does not outweigh another name at another address."""
    has_other_name = bool(listed.name and _value(blog, "name")) and not _has_same_name(blog, listed)
    return listed.key.isdecimal() and has_other_name and not _stays_at_home(blog, listed)


def _has_same_name(blog: Blog, listed: ListedBlog) -> bool:
    return bool(listed.name) and label(listed.name) in (label(_value(blog, "name")), label(blog.name))


def _stays_at_home(blog: Blog, listed: ListedBlog) -> bool:
    return stays_with_blog(blog.feed_url, listed.feed_url) or is_same_site(blog.url, listed.url)


def _marks(blog: Blog) -> set[Any]:
    return {blog, ("key", _value(blog, "key")), ("name", _value(blog, "name"))}


def _marks_of(skipped: Iterable[Skipped], owners: dict[int, Blog | None]) -> Iterator[Any]:
    """A blog whose entry has only been mistyped has not left the list."""
    for entry in (it.entry for it in skipped):
        yield from ((by, value) for by in ("key", "name") if (value := getattr(entry, by)))
        yield entry.feed_url and owners.get(address_key(entry.feed_url))
