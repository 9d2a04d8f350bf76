"""Works out how the stored blogs differ from a list. It changes nothing; `applying.py` does that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aggregator.core.words import fold_label
from aggregator.intake.joining.pairing import StoredBlogs, entry_of, has_same_name, last_listed, pair, stays_at_home
from aggregator.models import Blog, ListEntry
from aggregator.rules.blogrolls.columns import read_record
from aggregator.rules.blogrolls.results import BlogList, ListedBlog, Record, Skipped
from aggregator.store.blogs.listed import as_listed


@dataclass(frozen=True)
class KeptBlog:
    """A blog that is both stored and in the list."""

    blog: Blog
    listed: ListedBlog
    # The present and the wanted value of each field that differs. None stands for a value that is not set.
    changes: dict[str, tuple[Any, Any]]
    # True if the blog had been dropped from the list, or had asked to join.
    returns: bool
    # True if the blog moves, and nothing but its key says that the new address is this blog's.
    is_in_doubt: bool

    @property
    def stays_hidden(self) -> bool:
        return self.blog.status == Blog.Status.HIDDEN and not self.returns


@dataclass(frozen=True)
class Difference:
    """All that applying a list would do."""

    new: list[ListedBlog]
    kept: list[KeptBlog]
    # The blogs that have left the list, and are to be hidden.
    gone: list[Blog]
    # The entries at a second address of a blog that is in the list already.
    twins: list[tuple[ListedBlog, Blog]]
    # How many public blogs the list has looked after so far.
    applied: int


def difference(found: BlogList) -> Difference:
    stored = StoredBlogs()
    pairing = pair(found.blogs, stored)
    kept = [_kept_blog(blog, listed, stored) for blog, listed in pairing.pairs.items()]
    applied = [blog for blog in stored.all if blog.is_public and entry_of(blog).state == ListEntry.State.APPLIED]
    missing = [blog for blog in applied if blog not in pairing.pairs]
    gone = _without_mistyped(missing, found.skipped, stored)
    return Difference(new=pairing.unknown, kept=kept, gone=gone, twins=pairing.twins, applied=len(applied))


def _kept_blog(blog: Blog, listed: ListedBlog, stored: StoredBlogs) -> KeptBlog:
    changes = _changes(blog, listed)
    is_at_new_address = "feed_url" in changes and stored.at(listed.feed_url) != blog
    is_in_doubt = is_at_new_address and not has_same_name(blog, listed) and not stays_at_home(blog, listed)
    return KeptBlog(blog, listed, changes, _returns(blog), is_in_doubt)


def _without_mistyped(missing: list[Blog], skipped: Sequence[Skipped], stored: StoredBlogs) -> list[Blog]:
    """Leaves out the blogs that a skipped entry seems to be about, since those have not left the list."""
    entries = [skip.entry for skip in skipped]
    keys = {entry.key for entry in entries if entry.key}
    names = {entry.name for entry in entries if entry.name}
    by_address = {stored.at(entry.feed_url) for entry in entries if entry.feed_url}

    def is_mistyped(blog: Blog) -> bool:
        return blog in by_address or last_listed(blog, "key") in keys or last_listed(blog, "name") in names

    return [blog for blog in missing if not is_mistyped(blog)]


def _changes(blog: Blog, listed: ListedBlog) -> dict[str, tuple[Any, Any]]:
    """Returns the present and the wanted value of each field that the list would change.

    What the list says holds, and what it has stopped saying is taken back. What it never said is left alone.
    A field that the blog's owner has set is left alone too, until the list says something new about it.
    """
    entry = entry_of(blog)
    said = listed.said()
    shown = _as_read_from_a_list(as_listed(blog))
    chosen = _as_read_from_a_list(as_listed(blog, chosen_only=True))
    changes = {}
    for name in dict.fromkeys([*said, *entry.said]):
        wanted = said.get(name)
        is_news = wanted != entry.said.get(name)
        if name == "key" or (name in entry.set_by_owner and not is_news):
            continue
        if name == "feed_url":
            # The feed may have redirected since, or someone may have moved it. Only a new address in the list moves it.
            differs = is_news and bool(entry.said) and wanted != blog.feed_url
        else:
            # Where the list says nothing, only a choice is taken back, and not a value that follows the feed.
            present = shown.get(name) if wanted else chosen.get(name)
            differs = _comparable(name, wanted) != _comparable(name, present)
        if differs:
            changes[name] = shown.get(name), wanted
    if not blog.is_public and not _returns(blog):
        changes.pop("paused", None)
    return changes


def _as_read_from_a_list(present: ListedBlog) -> dict[str, Any]:
    """Returns a blog's fields as reading a list would clean them, so that an export never differs from its own site."""
    read = next(read_record(Record("", present.said())))
    return read.said() if isinstance(read, ListedBlog) else present.said()


def _comparable(name: str, value: Any) -> Any:
    if name == "groups":
        return {fold_label(group) for group in value or ()} - {""}
    return value or None


def _returns(blog: Blog) -> bool:
    return blog.status == Blog.Status.PENDING or entry_of(blog).state == ListEntry.State.DROPPED
