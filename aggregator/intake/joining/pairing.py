"""Works out which entry of a list is about which stored blog, even where the entry's feed address has changed.

An entry is paired by its address first, then by the list's key for it, and then by its name.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from aggregator.core.addresses import address_key
from aggregator.core.words import fold_label
from aggregator.models import Address, Blog, ListEntry
from aggregator.rules.blogrolls.results import ListedBlog
from aggregator.rules.identity.addresses import stays_with_blog
from aggregator.rules.identity.same_blog import is_same_site

# What a list may know a blog by, besides its address.
Identifier = Literal["key", "name"]
IDENTIFIERS: tuple[Identifier, ...] = ("key", "name")


class StoredBlogs:
    """Every stored blog, with its list entry and its groups, and the addresses that it has had."""

    def __init__(self) -> None:
        blogs = {blog.pk: blog for blog in Blog.objects.select_related("list_entry").prefetch_related("groups")}
        self.all = list(blogs.values())
        self._by_address = {key: blogs.get(blog_id) for key, blog_id in Address.objects.values_list("key", "blog")}

    def at(self, feed_url: str) -> Blog | None:
        return self._by_address.get(address_key(feed_url))


@dataclass
class Pairing:
    pairs: dict[Blog, ListedBlog] = field(default_factory=dict)
    # Entries at a second address of a blog that another entry is paired with.
    twins: list[tuple[ListedBlog, Blog]] = field(default_factory=list)
    # Entries that are about no stored blog.
    unknown: list[ListedBlog] = field(default_factory=list)


def pair(entries: Iterable[ListedBlog], stored: StoredBlogs) -> Pairing:
    pairing = Pairing(unknown=sorted(entries, key=lambda listed: _doubts(listed, stored)))
    _pair_by_address(pairing, stored, pending=False)
    for identifier in IDENTIFIERS:
        _pair_by_identifier(pairing, stored, identifier)
    # Requests to join come last, since a member who has moved may have asked again from the new address.
    _pair_by_address(pairing, stored, pending=True)
    return pairing


def entry_of(blog: Blog) -> ListEntry:
    """Returns what a list last said of a blog, or an empty, unsaved entry if no list has named it."""
    return getattr(blog, "list_entry", None) or ListEntry(blog=blog)


def last_listed(blog: Blog, identifier: Identifier) -> str:
    """Returns the key or the name that the list last gave a blog."""
    entry = entry_of(blog)
    return entry.key if identifier == "key" else entry.said.get("name", "")


def has_same_name(blog: Blog, listed: ListedBlog) -> bool:
    return bool(listed.name) and fold_label(listed.name) in (
        fold_label(last_listed(blog, "name")),
        fold_label(blog.name),
    )


def stays_at_home(blog: Blog, listed: ListedBlog) -> bool:
    """Returns whether the entry's feed address or site address is where the blog already is."""
    return stays_with_blog(blog.feed_url, listed.feed_url) or is_same_site(blog.url, listed.url)


def _doubts(listed: ListedBlog, stored: StoredBlogs) -> tuple[bool, bool]:
    """Returns a sort key by which, of two entries at addresses of one blog, the surer comes first.

    That is the one with the blog's key, or else the one with its present address.
    """
    blog = stored.at(listed.feed_url)
    if blog is None:
        return False, False
    has_other_key = last_listed(blog, "key") not in ("", listed.key)
    is_at_old_address = address_key(blog.feed_url) != address_key(listed.feed_url)
    return has_other_key, is_at_old_address


def _pair_by_address(pairing: Pairing, stored: StoredBlogs, *, pending: bool) -> None:
    """Pairs entries with the blogs at their addresses: either those that have asked to join, or all the others."""
    still_unknown = []
    for listed in pairing.unknown:
        blog = stored.at(listed.feed_url)
        if blog is None or (blog.status == Blog.Status.PENDING) != pending:
            still_unknown.append(listed)
        elif blog in pairing.pairs:
            pairing.twins.append((listed, blog))
        else:
            pairing.pairs[blog] = listed
    pairing.unknown = still_unknown


def _pair_by_identifier(pairing: Pairing, stored: StoredBlogs, identifier: Identifier) -> None:
    candidates = [blog for blog in stored.all if blog not in pairing.pairs]
    if identifier == "name":
        # Two people may share a name, so a name does not bring back a blog that left the list earlier.
        candidates = [blog for blog in candidates if entry_of(blog).state != ListEntry.State.DROPPED]
    pairs = _unique_pairs(candidates, pairing.unknown, identifier)
    paired = set(pairs.values())
    pairing.pairs |= pairs
    pairing.unknown = [listed for listed in pairing.unknown if listed not in paired]


def _unique_pairs(
    blogs: Sequence[Blog], entries: Sequence[ListedBlog], identifier: Identifier
) -> dict[Blog, ListedBlog]:
    """Pairs a blog and an entry if each is the only one on its side to have some key or name."""
    blog_counts = Counter(last_listed(blog, identifier) for blog in blogs)
    entry_counts = Counter(getattr(listed, identifier) for listed in entries)
    entry_by_value = {getattr(listed, identifier): listed for listed in entries}
    pairs = {}
    for blog in blogs:
        value = last_listed(blog, identifier)
        is_unique = blog_counts[value] == 1 and entry_counts[value] == 1
        if value and is_unique and not _is_newcomer_in_its_row(blog, entry_by_value[value]):
            pairs[blog] = entry_by_value[value]
    return pairs


def _is_newcomer_in_its_row(blog: Blog, listed: ListedBlog) -> bool:
    """Returns whether the entry looks like another blog that has only taken this one's place in the file.

    A key of digits may be just a row's number, so it does not outweigh another name at another address.
    """
    both_have_names = bool(listed.name and last_listed(blog, "name"))
    has_other_name = both_have_names and not has_same_name(blog, listed)
    return listed.key.isdecimal() and has_other_name and not stays_at_home(blog, listed)
