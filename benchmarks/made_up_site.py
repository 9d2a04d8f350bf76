"""Fills a site with made-up posts, and with the rows that the workers would take hours to make from them.

It runs in `blogwire shell`. The posts arrive at 1,000 a day from 10,000 blogs, of which a few write much. Words, tags
and linked sites follow Zipf's law. The newest 100,000 posts have the lengths of real ones, and the rest are short.
"""

from collections import Counter
from datetime import datetime, timedelta
from typing import Any

import numpy
from django.db import connection, transaction
from django.db.models import Count, Max, Sum
from django.utils import timezone

from aggregator.core.addresses import link_key
from aggregator.core.db.bulk_rows import insert_values, update_rows
from aggregator.core.db.statistics import refresh_statistics
from aggregator.core.hashing import hash64
from aggregator.models import Blog, Change, ChangeLog, Group, Label, Link, OutsideLink, Post, SearchText, Word
from aggregator.operations import recounting
from aggregator.operations.retention import CHANGES_KEPT
from aggregator.rules.terms.sounds import sound_key
from aggregator.store.blogs import saving
from aggregator.store.learning import grouping, word_usage
from aggregator.store.posts import indexing
from benchmarks.made_up_words import RANKS, TAG_RANKS, in_sinhala, word_of_rank

BLOGS = 10_000
LANGUAGE_SHARES = {"en": 0.66, "si": 0.25, "ta": 0.085, "dv": 0.005}  # Only Sinhala is in letters of its own.
CATEGORY_SHARES = {"travel": 0.09, "technology": 0.05, "poetry": 0.002}
BETWEEN_POSTS = timedelta(days=1) / 1000
POSTS_PER_TRANSACTION = 5000
WORDS_PER_TRANSACTION = 50_000
LONG_POSTS = 100_000
MEDIAN_WORDS_OF_LONG_POST = 550  # Their lengths are log-normal, with a mean of about 820.
WORDS_OF_OTHER_POST = 60
WORDS_OF_TITLE = 5
WORDS_OF_EXCERPT = 40
OUTSIDE_SITES = 100_000
ARCHIVED_SHARE = 0.1  # The oldest posts came from an archive.
CLICKED_SHARE = 0.1
COPY_EVERY = 500
MENTIONED_EVERY = 100  # Each such post is linked to by five that come a day later.
MENTIONS = 5

Row = dict[str, Any]


class Writer:
    """Makes up the rows of posts, and counts their words for the vocabulary."""

    def __init__(self, post_count: int) -> None:
        self.post_count = post_count
        self.now = timezone.now()
        self.dice = numpy.random.default_rng(1)
        latin = [word_of_rank(rank) for rank in range(RANKS + 1)]
        self.latin = numpy.array(latin, dtype=object)
        self.sinhala = numpy.array([in_sinhala(word) for word in latin], dtype=object)
        self.word_counts: Counter[str] = Counter()
        self.examples: dict[str, int] = {}
        self.blogs = [self._blog(number) for number in range(1, BLOGS + 1)]

    def draw(self, count: int, language: str = "en", ranks: int = RANKS) -> list[str]:
        words = self.sinhala if language == "si" else self.latin
        return words[(ranks ** self.dice.random(count)).astype(int)].tolist()

    def _blog(self, number: int) -> Blog:
        site = f"https://blog{number}.example/"
        language = str(self.dice.choice(list(LANGUAGE_SHARES), p=list(LANGUAGE_SHARES.values())))
        name = " ".join(self.draw(2))
        return Blog(name=name, description=" ".join(self.draw(12)), url=site, feed_url=f"{site}feed", language=language)

    def rows_of(self, post_id: int) -> dict[Any, list[Row]]:
        """Returns the rows of a post, by model."""
        blog = self.blogs[int(BLOGS * self.dice.random() ** 2)]
        words = self.draw(self._length(post_id), blog.language)
        distinct_words = set(words)
        self.word_counts.update(distinct_words)
        self.examples.update(dict.fromkeys(distinct_words, post_id))

        at = self.now - (self.post_count - post_id) * BETWEEN_POSTS
        post = self._post(post_id, blog, words, at)
        labels = {indexing.author_key(post["author"]), *map(indexing.tag_key, post["tags"])}
        labels.update(map(indexing.category_key, post["categories"]))
        change = {"type": "post.created", "object_id": post_id, "blog_id": blog.pk, "at": at}
        return {
            Post: [post],
            SearchText: [{"post_id": post_id, "words": _search_text(post, blog, words)}],
            Label: [{"post_id": post_id, "key": key, "listed_at": at} for key in labels],
            Link: _links(post_id),
            OutsideLink: [self._outside_link(post_id, blog)],
            Change: [change | {"number": post_id}] if at > self.now - CHANGES_KEPT else [],
        }

    def _length(self, post_id: int) -> int:
        if post_id <= self.post_count - LONG_POSTS:
            return WORDS_OF_OTHER_POST
        return WORDS_OF_OTHER_POST + int(
            (MEDIAN_WORDS_OF_LONG_POST - WORDS_OF_OTHER_POST) * self.dice.lognormal(0, 0.95)
        )

    def _post(self, post_id: int, blog: Blog, words: list[str], at: datetime) -> Row:
        title = " ".join(words[:WORDS_OF_TITLE])
        text = words[WORDS_OF_TITLE:]
        url = f"{blog.url}{post_id}"
        clicks = int(1 / (self.dice.random() + 0.002)) + 1 if self.dice.random() < CLICKED_SHARE else 0
        is_archived = post_id <= ARCHIVED_SHARE * self.post_count
        is_mentioned = post_id % MENTIONED_EVERY == 1 and post_id < self.post_count - 1100
        return {
            **{"id": post_id, "blog_id": blog.pk, "state": "public", "visible": True, "language": blog.language},
            **{"archived": is_archived, "backlog": is_archived, "delay": None if is_archived else 600},
            **dict.fromkeys(("listed_at", "found_at", "published_at", "updated_at"), at),
            **{"clicks": clicks, "visits": clicks, "heat": float(numpy.log2(clicks or 1)) + at.timestamp() / 43200},
            **{"guid": url, "url": url, "guid_key": hash64(url), "link_key": link_key(url), "title_key": hash64(title)},
            **{"title": title, "author": f"author {blog.pk}", "image_url": "", "image_is_dead": False},
            "mentions": MENTIONS if is_mentioned else 0,
            "copy_of": post_id - 7 if post_id % COPY_EVERY == 0 else None,
            "tags": sorted(set(self.draw(2, blog.language, TAG_RANKS))),
            "categories": [slug for slug, share in CATEGORY_SHARES.items() if self.dice.random() < share],
            "excerpt": " ".join(text[:WORDS_OF_EXCERPT]),
            "content_html": f"<p>{' '.join(text)}</p>",
        }

    def _outside_link(self, post_id: int, blog: Blog) -> Row:
        site = f"outside{int(OUTSIDE_SITES ** self.dice.random())}.example"
        url = f"https://{site}/2024/05/post-number-{self.dice.integers(100)}/"
        return {"post_id": post_id, "blog_id": blog.pk, "site_key": hash64(site), "url": url, "has_sign": True}


def _search_text(post: Row, blog: Blog, words: list[str]) -> str:
    """Returns a text like the one that `rules/terms/search_text.py` makes, but with no stems."""
    fields = [post["title"], post["author"], " , ".join(post["tags"]), " ".join(words[WORDS_OF_TITLE:])]
    further_terms = " §".join([f"¤{blog.language}", *words[:WORDS_OF_TITLE]])
    return f" {' | '.join([*fields, further_terms, blog.name])} "


def _links(post_id: int) -> list[Row]:
    links = [
        {"post_id": post_id, "key": post_id, "is_own": True},
        {"post_id": post_id, "key": -post_id, "is_own": False},
    ]
    if post_id > 1000 and post_id % (MENTIONED_EVERY // MENTIONS) == 0:
        mentioned_id = post_id // MENTIONED_EVERY * MENTIONED_EVERY - 999
        links.append({"post_id": post_id, "key": mentioned_id, "is_own": False})
    return links


def fill(post_count: int) -> None:
    writer = Writer(post_count)
    with transaction.atomic():
        saving.insert(writer.blogs)
        Group.objects.create(name="Hills", key="hills").blogs.set(writer.blogs[99::100])
    index_definition = _drop_postgresql_index()
    for first_id in range(1, post_count + 1, POSTS_PER_TRANSACTION):
        posts = [writer.rows_of(post_id) for post_id in range(first_id, first_id + POSTS_PER_TRANSACTION)]
        with transaction.atomic():
            for model in posts[0]:
                insert_values(model, [row for post in posts for row in post[model]])
    if index_definition:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL maintenance_work_mem = '1GB'")
            cursor.execute(index_definition)
            cursor.execute("SELECT setval('aggregator_post_id_seq', %s)", [post_count])
    ChangeLog.objects.update(head=post_count, floor=Change.objects.order_by("pk")[0].pk - 1)
    _store_words(writer)
    _store_blogs_counts(writer.blogs)
    analyse()
    recounting.recount()
    word_usage.count_again()
    grouping.group_again()
    analyse()


def analyse() -> None:
    """Gives the planner the statistics that a running site would have."""
    refresh_statistics()
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")


def _drop_postgresql_index() -> str:
    """Drops the full-text index, which is far quicker to build at the end, and returns the statement that builds it."""
    if connection.vendor != "postgresql":
        return ""
    with connection.cursor() as cursor:
        (definition,) = cursor.execute("SELECT pg_get_indexdef('search_words'::regclass)").fetchone()
        cursor.execute("DROP INDEX search_words")
    return definition


def _store_words(writer: Writer) -> None:
    words = sorted(writer.word_counts)
    for start in range(0, len(words), WORDS_PER_TRANSACTION):
        rows = []
        for word in words[start : start + WORDS_PER_TRANSACTION]:
            posts = writer.word_counts[word]
            row = {"word": word, "spelling": word, "sound": sound_key(word), "example": writer.examples[word]}
            rows.append(row | {"posts": posts, "magnitude": len(str(posts))})
        with transaction.atomic():
            insert_values(Word, rows)


@transaction.atomic
def _store_blogs_counts(blogs: list[Blog]) -> None:
    blogs_by_id = {blog.pk: blog for blog in blogs}
    counts = Post.objects.values_list("blog").annotate(Count("pk"), Sum("clicks"), Max("listed_at"))
    for blog_id, post_count, clicks, last_post_at in counts:
        blog = blogs_by_id[blog_id]
        blog.post_count = post_count
        blog.clicks = blog.visits = clicks
        blog.last_post_at = last_post_at
    update_rows(blogs, ["post_count", "clicks", "visits", "last_post_at"])
