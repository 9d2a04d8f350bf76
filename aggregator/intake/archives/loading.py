"""Loads the posts in archives into their blogs.

A blog's posts are stored many at a time, and an archive may be larger than memory. So the items are first sorted by
blog in a temporary SQLite database, the spool.
"""

import os
import sqlite3
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain, cycle, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from aggregator.core import disk
from aggregator.core.addresses import checked_address
from aggregator.core.errors import Conflict, Invalid
from aggregator.core.steps import Steps, run_ahead, run_together
from aggregator.core.text import clean_line
from aggregator.intake.archives.files import read_archive
from aggregator.intake.archives.items import ArchivedItem, Envelope, SourceBlog, Unusable
from aggregator.intake.archives.storing import Counts, store_archived
from aggregator.intake.fetching import parsing
from aggregator.intake.ingest import batching
from aggregator.intake.joining.adding import add_listed
from aggregator.models import Blog
from aggregator.rules.blogrolls.results import ListedBlog
from aggregator.sandbox import lanes
from aggregator.store.blogs.lookup import blog_with_feed, the_blog_at

# The sandbox's quick lane has time for a batch of this size.
MAX_BATCH_ITEMS = 100
MAX_BATCH_CHARACTERS = 500_000
PARSING_CORES = min(os.cpu_count() or 1, 3)  # Any more would only wait for the database.
# The batches of several blogs share a transaction, since each commit writes out every page of an index that it touched.
FULL_BATCHES_PER_TRANSACTION = 8
MAX_PROBLEMS_SHOWN = 20  # The report shows at most this many problems of each kind.
MAX_SHOWN_KEY_LENGTH = 100


@dataclass
class LoadReport:
    counts: Counts = field(default_factory=Counts)
    strangers: Counter[str] = field(default_factory=Counter)  # This counts the posts of each blog that is not here.
    unused_keys: Counter[str] = field(default_factory=Counter)
    unusable: int = 0
    first_unusable: list[Unusable] = field(default_factory=list)

    def skip(self, problem: Unusable, count: int = 1) -> None:
        self.unusable += count
        if len(self.first_unusable) < MAX_PROBLEMS_SHOWN:
            self.first_unusable.append(problem)

    def note_unused_key(self, key: str) -> None:
        if key in self.unused_keys or len(self.unused_keys) < MAX_PROBLEMS_SHOWN:
            self.unused_keys[clean_line(key[:MAX_SHOWN_KEY_LENGTH])] += 1


class _TargetBlog(NamedTuple):
    """Holds what loading needs to know of a blog. An archive may name very many, so their rows are not kept."""

    id: int
    name: str
    feed_url: str
    url: str
    reviewed_as_secret: bool


class _Batch(NamedTuple):
    blog: _TargetBlog
    envelope: Envelope
    items: list[str]


_ParsedBatch = tuple[_Batch, parsing.ParsedFeed | parsing.Unreadable]


def load(paths: Iterable[Path], progress: Callable[..., Any], *, adds_blogs: bool = False) -> LoadReport:
    """Loads archives. No post is stored and no blog is added until every file has been read.

    `progress` makes a progress bar, as tqdm does. With `adds_blogs`, a blog that is not here is added, paused.
    """
    report = LoadReport()
    with closing(sqlite3.connect("")) as spool:
        spool.execute("CREATE TABLE item (source, start, separator, end, text)")
        spool.execute("CREATE INDEX by_source ON item (source, start)")
        source_numbers: dict[SourceBlog, int] = {}
        with progress(desc="Reading") as bar:
            rows = _spool_rows(paths, source_numbers, report, bar.update)
            spool.executemany("INSERT INTO item VALUES (?, ?, ?, ?, ?)", rows)

        item_counts = dict(spool.execute("SELECT source, count(*) FROM item GROUP BY source"))
        sources_by_blog: dict[_TargetBlog, list[int]] = defaultdict(list)
        for source, number in source_numbers.items():
            if blog := _target_blog(source, adds_blogs):
                sources_by_blog[blog].append(number)
            else:
                report.strangers[str(source)] += item_counts.pop(number)

        with progress(desc="Storing", total=sum(item_counts.values())) as bar:
            batches = _taking_turns(_batches(spool, blog, numbers) for blog, numbers in sources_by_blog.items())
            parsing_steps = map(_parse, batches, cycle(range(PARSING_CORES)))
            batcher = batching.Batcher(FULL_BATCHES_PER_TRANSACTION)
            for group in _of_different_blogs(run_ahead(parsing_steps, batching.MAX_BLOGS)):
                storing_steps = [_store(batch, parsed, report, batcher) for batch, parsed in group]
                run_together(storing_steps, at_once=len(group), when_idle=batcher.flush)
                bar.update(sum(len(batch.items) for batch, _ in group))
    return report


def _spool_rows(
    paths: Iterable[Path], source_numbers: dict[SourceBlog, int], report: LoadReport, on_item: Callable[[], object]
) -> Iterator[tuple[Any, ...]]:
    """Yields a row of the spool for each post. Each source is added to `source_numbers` when it is first met."""
    for path in paths:
        for part in read_archive(path):
            if isinstance(part, ArchivedItem):
                on_item()
                source_number = source_numbers.setdefault(part.source, len(source_numbers))
                yield source_number, *part.envelope, part.text
            elif isinstance(part, Unusable):
                report.skip(part)
            else:
                report.note_unused_key(part.key)


def _target_blog(source: SourceBlog, adds_blogs: bool) -> _TargetBlog | None:
    """Returns the blog that a source's posts go to, or None if it is not here or is still waiting for approval."""
    urls = []
    for address in source.addresses:
        with suppress(Invalid):
            urls.append(checked_address("feed_url", address))
    blog = _find_blog(urls, source.name)
    if not blog and urls and adds_blogs:
        add_listed([ListedBlog(urls[0], source.name[: Blog.MAX_NAME_LENGTH], paused=True)])
        blog = blog_with_feed(urls[0])
    if not blog or blog.status == Blog.Status.PENDING:
        return None
    return _TargetBlog(blog.pk, blog.name, blog.feed_url, blog.url, blog.reviewed_as_secret)


def _find_blog(urls: list[str], name: str) -> Blog | None:
    """Finds a blog by its feed, or else by its site or its name, if only one blog has that."""
    for url in urls:
        if blog := blog_with_feed(url):
            return blog
    for url in urls:
        with suppress(Invalid):
            if blog := the_blog_at(url):
                return blog
    if not name:
        return None
    with_name = list(Blog.objects.filter(name=name)[:2])
    return with_name[0] if len(with_name) == 1 else None


def _batches(spool: sqlite3.Connection, blog: _TargetBlog, source_numbers: list[int]) -> Iterator[_Batch]:
    """Yields a blog's items in batches. All the items of a batch have the same envelope."""
    query = "SELECT start, separator, end, text FROM item WHERE source = ? ORDER BY start"
    rows = chain.from_iterable(spool.execute(query, [number]) for number in source_numbers)
    for envelope, rows_in_envelope in groupby(rows, key=lambda row: Envelope(*row[:3])):
        items: list[str] = []
        size = 0
        for *_, text in rows_in_envelope:
            if items and (len(items) == MAX_BATCH_ITEMS or size + len(text) > MAX_BATCH_CHARACTERS):
                yield _Batch(blog, envelope, items)
                items = []
                size = 0
            items.append(text)
            size += len(text)
        yield _Batch(blog, envelope, items)


def _taking_turns(batches_by_blog: Iterator[Iterator[_Batch]]) -> Iterator[_Batch]:
    """Yields the batches of a few blogs in turn. When one blog has no more, the next takes its place."""
    under_way = deque(islice(batches_by_blog, batching.MAX_BLOGS))
    while under_way:
        batches = under_way.popleft()
        if batch := next(batches, None):
            yield batch
            under_way.append(batches)
        else:
            under_way.extendleft(islice(batches_by_blog, 1))


def _of_different_blogs(parsed_batches: Iterable[_ParsedBatch]) -> Iterator[list[_ParsedBatch]]:
    """Yields groups that can be stored together. A blog's batch must be compared with what its last one stored."""
    group: dict[_TargetBlog, _ParsedBatch] = {}
    for batch, parsed in parsed_batches:
        if batch.blog in group or len(group) == batching.MAX_BLOGS:
            yield list(group.values())
            group = {}
        group[batch.blog] = batch, parsed
    yield list(group.values())


def _parse(batch: _Batch, core: int) -> Steps[_ParsedBatch]:
    body = batch.envelope.wrap(batch.items).encode()
    source = parsing.FeedSource(batch.blog.feed_url, site_url=batch.blog.url, is_withheld=batch.blog.reviewed_as_secret)
    try:
        parsed = yield from lanes.call(lanes.SandboxUsage(core=core), parsing.parse, body, source)
    except lanes.TooCostly as error:
        parsed = parsing.Unreadable(str(error))
    return batch, parsed


def _store(
    batch: _Batch, parsed: parsing.ParsedFeed | parsing.Unreadable, report: LoadReport, batcher: batching.Batcher
) -> Steps[None]:
    if disk.is_full():
        raise Conflict("The disk is full. Make room, and load the rest by running this again.")
    item_count = len(batch.items)
    described = f"{item_count} posts of {batch.blog.name}"
    if isinstance(parsed, parsing.Unreadable):
        report.skip(Unusable(described, parsed.why), item_count)
        return
    try:
        yield from store_archived(batch.blog.id, parsed, report.counts, batcher=batcher)
    except Blog.DoesNotExist:  # Someone has removed the blog since the archive was read.
        report.strangers[batch.blog.feed_url] += item_count
        return
    except lanes.TooCostly as error:
        report.skip(Unusable(described, str(error)), item_count)
        return
    # Parsing drops exact repeats and empty items, so `store_archived` has counted neither.
    distinct_count = len(set(batch.items))
    report.counts.known += item_count - distinct_count
    report.counts.left_out += distinct_count - len(parsed.incoming)
