"""Loading archives. Their items are first sorted by blog, on disk, since a blog's posts are stored many at a time."""

import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import cycle, groupby
from pathlib import Path
from typing import Any, NamedTuple

from aggregator.core import disk
from aggregator.core.addresses import checked_address
from aggregator.core.errors import Conflict, Invalid
from aggregator.core.steps import Steps, ahead, run
from aggregator.core.text import clean_line
from aggregator.intake.archives.files import Item, Source, Unusable, Wrapping, read_archive
from aggregator.intake.archives.storing import Counts, store_archived
from aggregator.intake.fetching import parsing
from aggregator.intake.joining.adding import add_listed
from aggregator.models import Blog
from aggregator.rules.blogrolls.results import ListedBlog
from aggregator.sandbox import lanes
from aggregator.store.blogs.lookup import blog_with_feed, the_blog_at

BATCH_ITEMS, BATCH_CHARACTERS = 100, 500_000  # which the sandbox's quick lane has time for
CORES = min(os.cpu_count() or 1, 3)  # for parsing; with more, they would only wait for the database
SHOWN = 20  # of each kind of trouble


@dataclass
class Loaded:
    counts: Counts = field(default_factory=Counts)
    strangers: Counter[str] = field(default_factory=Counter)  # posts, by the blog that is not here
    unused_keys: Counter[str] = field(default_factory=Counter)
    unusable: int = 0
    first_unusable: list[Unusable] = field(default_factory=list)

    def skip(self, found: Unusable, count: int = 1) -> None:
        self.unusable += count
        self.first_unusable = [*self.first_unusable, found][:SHOWN]


class Destination(NamedTuple):
    """What loading needs to know of a blog. An archive may name very many, so their rows are not kept."""

    id: int
    name: str
    feed_url: str
    url: str


class Batch(NamedTuple):
    blog: Destination
    wrapping: Wrapping
    items: list[str]


def load(paths: Iterable[Path], progress: Callable[..., Any], *, adds_blogs: bool = False) -> Loaded:
    """No post is stored and no blog is added until every file has been read. `progress` makes a bar, as tqdm does."""
    loaded = Loaded()
    with closing(sqlite3.connect("")) as spool:
        spool.execute("CREATE TABLE item (source, start, between_items, end, text)")
        spool.execute("CREATE INDEX by_source ON item (source, start)")
        numbers: dict[Source, int] = {}
        with progress(desc="Reading") as bar:
            spool.executemany("INSERT INTO item VALUES (?, ?, ?, ?, ?)", _rows(paths, numbers, loaded, bar.update))

        counts = dict(spool.execute("SELECT source, count(*) FROM item GROUP BY source"))
        sources: dict[Destination, list[int]] = defaultdict(list)  # the numbers of each blog's
        for source, number in numbers.items():
            if blog := _blog_of(source, adds_blogs):
                sources[blog].append(number)
            else:
                loaded.strangers[str(source)] += counts.pop(number)

        with progress(desc="Storing", total=sum(counts.values())) as bar:
            batches = (batch for blog in sources for batch in _batches(blog, _items_of(spool, sources[blog])))
            for batch, parsed in ahead(map(_parse, batches, cycle(range(CORES))), 3 * CORES):
                _store(batch, parsed, loaded)
                bar.update(len(batch.items))
    return loaded


def _rows(
    paths: Iterable[Path], numbers: dict[Source, int], loaded: Loaded, advance: Callable[[], object]
) -> Iterator[tuple[Any, ...]]:
    """Yields a row of the spool for each post. Each source gets its number in `numbers` as it is first met."""
    for found in (found for path in paths for found in read_archive(path)):
        if isinstance(found, Item):
            advance()
            yield numbers.setdefault(found.source, len(numbers)), *found.wrapping, found.text
        elif isinstance(found, Unusable):
            loaded.skip(found)
        elif found.key in loaded.unused_keys or len(loaded.unused_keys) < SHOWN:
            loaded.unused_keys[clean_line(found.key[:100])] += 1


def _blog_of(source: Source, adds_blogs: bool) -> Destination | None:
    """By its feed, or else by its site or its name, where only one blog has that."""
    urls = []
    for address in source.addresses:
        with suppress(Invalid):
            urls.append(checked_address("feed_url", address))
    blog = next(filter(None, map(blog_with_feed, urls)), None)
    for url in urls:
        with suppress(Invalid):
            blog = blog or the_blog_at(url)
    if not blog and source.name and len(named := Blog.objects.filter(name=source.name)[:2]) == 1:
        blog = named[0]
    if not blog and urls and adds_blogs:
        add_listed([ListedBlog(urls[0], source.name[:300], paused=True)])
        blog = blog_with_feed(urls[0])
    if not blog or blog.status == Blog.Status.PENDING:
        return None
    return Destination(blog.pk, blog.name, blog.feed_url, blog.url)


def _items_of(spool: sqlite3.Connection, source_numbers: list[int]) -> Iterator[tuple[str, ...]]:
    for number in source_numbers:
        query = "SELECT start, between_items, end, text FROM item WHERE source = ? ORDER BY start"
        yield from spool.execute(query, [number])


def _batches(blog: Destination, rows: Iterable[tuple[str, ...]]) -> Iterator[Batch]:
    for wrapping, wrapped_alike in groupby(rows, lambda row: row[:3]):
        batch = Batch(blog, Wrapping(*wrapping), [])
        size = 0
        for *_, text in wrapped_alike:
            if batch.items and (len(batch.items) == BATCH_ITEMS or size + len(text) > BATCH_CHARACTERS):
                yield batch
                batch = batch._replace(items=[])
                size = 0
            batch.items.append(text)
            size += len(text)
        yield batch


def _parse(batch: Batch, core: int) -> Steps[tuple[Batch, parsing.Parsed | parsing.Unreadable]]:
    start, between, end = batch.wrapping
    body, source = (
        (start + between.join(batch.items) + end).encode(),
        parsing.FeedSource(batch.blog.feed_url, site_url=batch.blog.url),
    )
    try:
        return batch, (yield from lanes.call(lanes.SandboxUsage(core=core), parsing.parse, body, source))
    except lanes.TooCostly as error:
        return batch, parsing.Unreadable(str(error))


def _store(batch: Batch, parsed: parsing.Parsed | parsing.Unreadable, loaded: Loaded) -> None:
    if disk.is_full():
        raise Conflict("The disk is full. Make room, and load the rest by running this again.")
    if isinstance(parsed, parsing.Unreadable):
        loaded.skip(Unusable(f"{len(batch.items)} posts of {batch.blog.name}", parsed.why), len(batch.items))
        return
    try:
        run(store_archived(batch.blog.id, parsed, loaded.counts))
    except Blog.DoesNotExist:  # someone has removed it since the archive was read
        loaded.strangers[batch.blog.feed_url] += len(batch.items)
        return
    distinct = len(set(batch.items))
    loaded.counts.known += len(batch.items) - distinct
    loaded.counts.left_out += distinct - len(parsed.incoming)
