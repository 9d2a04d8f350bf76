"""Keeps the vocabulary: every word of the public posts, with how many have it and one post as its example.

A job follows the change log, so no poll waits for it and a mirror has it too. A word is offered to a searcher only
while its example is public and still has it (`queries/search/vocabulary.py`). When the example goes, this job finds
another or deletes the word.
"""

from collections import Counter, defaultdict
from collections.abc import Collection

from django.db import transaction
from django.db.models.functions import Left

from aggregator.core.db.bulk_rows import insert_values, update_rows
from aggregator.core.db.fields import assign_changed
from aggregator.core.db.lookups import among
from aggregator.core.steps import run
from aggregator.models import CountedPost, Post, Word
from aggregator.rules.terms import search_text, vocabulary
from aggregator.sandbox import lanes
from aggregator.store.changelog.catching_up import PostWalk
from aggregator.store.posts import batches, full_text, indexing, page_texts, sqlite_batches
from aggregator.store.posts.reindexing import REINDEXING

POSTS_PER_STEP = 100
VOCABULARY = PostWalk("vocabulary", search_text.VERSION, POSTS_PER_STEP, follows_changes=True)
WORDS_PER_QUERY = 200
POSTS_TRIED_FIRST = 20  # A new example is looked for among this many of a word's posts, and only then among all.


def update_vocabulary() -> None:
    """Brings the vocabulary up to date with the change log, once the posts are indexed by the present rules."""
    if REINDEXING.seen() is not None:
        VOCABULARY.run(_update_words_of)


def _update_words_of(ids: list[int]) -> None:
    public_ids = set(Post.objects.public().filter(among(ids)).values_list("pk", flat=True))
    counted_ids = set(CountedPost.objects.filter(among(ids)).values_list("pk", flat=True))
    words_by_post = _read_words(public_ids | counted_ids)

    # A post counts once, however often it changes. So a word that an edit adds or removes is miscounted by one.
    changes: Counter[str] = Counter()
    examples: dict[str, int] = {}
    for post_id, words in words_by_post.items():
        if post_id not in public_ids:
            changes.subtract(words)
            continue
        examples |= dict.fromkeys(words, post_id)
        if post_id not in counted_ids:
            changes.update(words)

    stored = Word.objects.filter(among(examples.keys() | changes.keys())).only("posts", "magnitude").in_bulk()
    recounted = [stored[word] for word, change in changes.items() if change and word in stored]
    for row in recounted:
        assign_changed(row, **_count_fields(row.posts + changes[row.word]))
    new_rows = _new_rows({word: post_id for word, post_id in examples.items() if word not in stored}, changes)

    with sqlite_batches.leaving_room(), transaction.atomic():
        update_rows(recounted, ["posts", "magnitude"])
        insert_values(Word, new_rows)
        CountedPost.objects.filter(among(counted_ids - public_ids)).delete()
        insert_values(CountedPost, [{"post_id": post_id} for post_id in public_ids - counted_ids])

    shown = Word.objects.filter(among(ids, "example")).values_list("word", "example")
    lost = [word for word, post_id in shown if post_id not in public_ids or word not in words_by_post.get(post_id, ())]
    for start in range(0, len(lost), WORDS_PER_QUERY):
        _replace_examples(lost[start : start + WORDS_PER_QUERY])


def _read_words(ids: Collection[int]) -> dict[int, set[str]]:
    start_of_text = Left("search_text__words", vocabulary.READ_CHARACTERS)
    rows = Post.objects.filter(among(ids)).order_by("-pk").values_list("pk", start_of_text, "blog__name")
    return {post_id: vocabulary.words_in(stored, name) for post_id, stored, name in rows if stored}


def _new_rows(examples: dict[str, int], counts: Counter[str]) -> list[dict[str, object]]:
    """Returns a row for each word. Its spelling is read from its example, whose HTML only the sandbox may parse."""
    words_by_post = defaultdict(list)
    for word, post_id in examples.items():
        words_by_post[post_id].append(word)
    rows: list[dict[str, object]] = []
    for posts in batches.with_content(Post.objects.filter(among(words_by_post)), *indexing.SEARCHED_COLUMNS):
        texts = page_texts.texts_of([post.pk for post in posts])
        columns = {post.pk: indexing.written(post, texts.get(post.pk, "")) for post in posts}
        batch = [vocabulary.NewWords(words_by_post[post_id], columns[post_id]) for post_id in columns]
        for word, (spelling, key) in run(lanes.call(lanes.SandboxUsage(), vocabulary.describe, batch)).items():
            row = {"word": word, "spelling": spelling, "sound": key, "example": examples[word]}
            rows.append(row | _count_fields(counts[word]))
    return rows


def _count_fields(posts: int) -> dict[str, int]:
    posts = max(posts, 1)
    return {"posts": posts, "magnitude": len(str(posts))}


def _replace_examples(words: list[str]) -> None:
    """Gives each word a public post as its example, or deletes the word if there is none."""
    queries = [full_text.quoted(word) for word in words]
    ids_by_word = dict(zip(words, full_text.find_ids_for_each(queries, POSTS_TRIED_FIRST), strict=True))
    public_posts = Post.objects.public().values_list("pk", flat=True)
    public_ids = set(public_posts.filter(among({post_id for ids in ids_by_word.values() for post_id in ids})))
    kept = []
    for word, ids in ids_by_word.items():
        found = [post_id for post_id in ids if post_id in public_ids]
        if not found and len(ids) == POSTS_TRIED_FIRST:
            found = list(public_posts.filter(full_text.found_by(full_text.quoted(word)))[:1])
        if found:
            kept.append(Word(word=word, example=found[-1]))
    with sqlite_batches.leaving_room(), transaction.atomic():
        update_rows(kept, ["example"])
        Word.objects.filter(among(set(words) - {row.word for row in kept})).delete()
