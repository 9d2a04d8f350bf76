"""Fills a site with made-up posts, and with the rows that the workers would take hours to make from them.

It runs in `blogwire shell`. Words and tags follow Zipf's law, and one post in four is in Sinhala letters.
"""

from collections import Counter
from datetime import timedelta

import numpy
from django.db import transaction
from django.utils import timezone

from aggregator.core.db.bulk_rows import insert_values
from aggregator.models import Blog, Change, ChangeLog, Label, Post, SearchText, Total, Word
from aggregator.operations.retention import CHANGES_KEPT
from aggregator.rules.terms.sounds import sound_key
from aggregator.store.blogs import saving
from aggregator.store.posts import indexing
from benchmarks.made_up_words import in_sinhala, word_of_rank

BLOGS = 10_000
RANKS = 1_500_000
TAGS = 100_000
POSTS_PER_TRANSACTION = 5000
LONG_POSTS = 10_000  # The newest posts, which searches read one by one, have more words.
WORDS_OF_LONG_POST = 600
WORDS_OF_OTHER_POST = 60
WORDS_OF_TITLE = 5
UNUSED_COLUMNS = {
    **dict.fromkeys(("guid_key", "link_key", "title_key", "clicks", "heat"), 0),
    **dict.fromkeys(("guid", "url", "author", "excerpt", "image_url"), ""),
    **{"state": "public", "visible": True, "image_is_dead": False, "categories": []},
}


def fill(post_count: int) -> None:
    indexing.prepare_for_bulk_indexing()
    dice = numpy.random.default_rng(1)
    latin = [word_of_rank(rank) for rank in range(RANKS + 1)]
    words_by_language = {"en": latin, "si": [in_sinhala(word) for word in latin]}

    def draw(words: list[str], count: int, ranks: int = RANKS) -> list[str]:
        return [words[rank] for rank in (ranks ** dice.random(count)).astype(int).tolist()]

    blogs: list[Blog] = []
    for name in (" ".join(draw(latin, 2)) for _ in range(BLOGS)):
        site = f"https://{name.replace(' ', '')}{len(blogs)}.example/"
        blogs.append(Blog(name=name, description=" ".join(draw(latin, 12)), url=site, feed_url=f"{site}feed"))
    with transaction.atomic():
        saving.insert(blogs)

    now = timezone.now()
    word_counts: Counter[str] = Counter()
    tag_counts: Counter[str] = Counter()
    examples: dict[str, int] = {}
    for first_id in range(1, post_count + 1, POSTS_PER_TRANSACTION):
        posts, texts, labels = [], [], []
        for post_id in range(first_id, first_id + POSTS_PER_TRANSACTION):
            language = "en" if post_id % 4 else "si"
            length = WORDS_OF_LONG_POST if post_id > post_count - LONG_POSTS else WORDS_OF_OTHER_POST
            words = draw(words_by_language[language], length)
            (tag,) = draw(words_by_language[language], 1, TAGS)
            title = " ".join(words[:WORDS_OF_TITLE])
            text = " ".join(words[WORDS_OF_TITLE:])
            at = now - timedelta(minutes=post_count - post_id)
            post = {"id": post_id, "blog_id": blogs[post_id % BLOGS].pk, "listed_at": at, "updated_at": at}
            posts.append(
                post | UNUSED_COLUMNS | {"language": language, "title": title, "tags": [tag], "content_html": text}
            )
            in_title = " §".join(["", *words[:WORDS_OF_TITLE]])
            texts.append({"post_id": post_id, "words": f" {title} | | {tag} | {text} | ¤{language}{in_title} | "})
            labels.append({"post_id": post_id, "key": f"tag:{tag}", "listed_at": at})
            word_counts.update(set(words))
            tag_counts[tag] += 1
            examples |= dict.fromkeys(words, post_id)
        with transaction.atomic():
            insert_values(Post, posts)
            insert_values(SearchText, texts)
            insert_values(Label, labels)
    _store_words(word_counts, examples)
    _store_totals(post_count, tag_counts)
    print(f"{post_count:,} posts, {BLOGS:,} blogs, {len(word_counts):,} words and {len(tag_counts):,} tags")


def fill_with_news(post_count: int) -> None:
    """Adds posts that were found one a minute, with the last month's changes, but with no words to search for."""
    sites = [f"https://blog{number}.example/" for number in range(BLOGS)]
    blogs = [Blog(name=site, url=site, feed_url=f"{site}feed", post_count=post_count // BLOGS) for site in sites]
    with transaction.atomic():
        saving.insert(blogs)
    now = timezone.now()
    texts = {"language": "en", "title": "A post", "tags": [], "content_html": "<p>Some words.</p>" * 20}
    for first_id in range(1, post_count + 1, POSTS_PER_TRANSACTION):
        posts, changes = [], []
        for post_id in range(first_id, first_id + POSTS_PER_TRANSACTION):
            at = now - timedelta(minutes=post_count - post_id)
            blog_id = blogs[post_id % BLOGS].pk
            times = dict.fromkeys(("listed_at", "found_at", "updated_at"), at)
            posts.append({"id": post_id, "blog_id": blog_id} | times | texts | UNUSED_COLUMNS)
            if at > now - CHANGES_KEPT:
                changes.append(
                    {"number": post_id, "type": "post.created", "object_id": post_id, "blog_id": blog_id, "at": at}
                )
        with transaction.atomic():
            insert_values(Post, posts)
            insert_values(Change, changes)
    ChangeLog.objects.update(head=post_count)


def _store_words(counts: Counter[str], examples: dict[str, int]) -> None:
    words = list(counts)
    for start in range(0, len(words), POSTS_PER_TRANSACTION * 10):
        rows = []
        for word in words[start : start + POSTS_PER_TRANSACTION * 10]:
            row = {"word": word, "spelling": word, "sound": sound_key(word), "example": examples[word]}
            rows.append(row | {"posts": counts[word], "magnitude": len(str(counts[word]))})
        with transaction.atomic():
            insert_values(Word, rows)


@transaction.atomic
def _store_totals(post_count: int, tag_counts: Counter[str]) -> None:
    of_site = {"blog": Total.SITE, "at": 0, "timed": 0, "delay": 0}
    rows = [of_site | {"kind": "posts", "key": "", "language": "en", "count": post_count}]
    for tag, count in tag_counts.items():
        rows += [of_site | {"kind": "tag", "key": tag, "language": code, "count": count} for code in ("en", "*")]
    insert_values(Total, rows)
