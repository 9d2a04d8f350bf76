"""Giving learned categories to the posts that have no other.

New posts are guessed at each round. Older ones are guessed again only when a correction is made or a tenth of a
language's examples have changed, and a post is written only if its category then changes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from django.db.models import Q

from aggregator.core.hashing import hash64
from aggregator.models import Change, Post
from aggregator.rules.learning.rows import FILED_CHARACTERS, Filed
from aggregator.sandbox.one_off import call_in_new_process
from aggregator.store import job_state
from aggregator.store.changelog.catching_up import START
from aggregator.store.changelog.recording import recording
from aggregator.store.learning import training_data
from aggregator.store.posts import categories
from aggregator.store.posts.categories import Source

JOB = "guessing"  # its state: the `examples` that older posts were guessed by, and the id `before` which they wait
LOOKED_AT, OF_A_LANGUAGE, OF_A_BLOG = 20_000, 2000, 150  # examples: corrections, and then the newest tagged posts
AT_ONCE = 20_000  # posts to guess

Examples = dict[str, dict[int, str]]  # by language, and blog by blog: each post's id, and what it teaches


def guess_again(seen: int) -> bool:
    """`seen` is the last change that the round before knew of. True if older posts still wait."""
    examples, state = _examples(), job_state.state_of(JOB)
    lessons = {language: sorted(posts.values()) for language, posts in examples.items()}
    if _teach_otherwise(state.get("examples", {}), lessons):
        state = {"examples": lessons, "before": START}
    unfiled = Q(category_source=Source.TAGS, categories=[], language__in=list(examples))
    changed = Change.objects.filter(number__gt=seen, type__startswith="post").values("object_id")
    new = _newest(unfiled & Q(pk__in=changed))
    if len(new) == AT_ONCE:
        new, state["before"] = {}, START
    older = _newest((unfiled | Q(category_source=Source.LEARNED)) & Q(pk__lt=state.get("before") or 0))
    asked = defaultdict(list)
    for post_id, language in (new | older).items():
        asked[language].append(post_id)
    for language, ids in asked.items():
        taught = _filed(list(examples.get(language, {})))
        _apply(call_in_new_process("aggregator.rules.learning.classifying:guess", taught, _filed(ids)))
    job_state.remember(JOB, **state | {"before": min(older) if len(older) == AT_ONCE else None})
    return len(older) == AT_ONCE


def _examples() -> Examples:
    posts = (
        training_data.articles().order_by("-pk").values_list("pk", "blog", "language", "category_source", "categories")
    )
    corrected = posts.filter(category_source=Source.ADMIN)[:LOOKED_AT]
    tagged = posts.filter(category_source=Source.TAGS).exclude(categories=[])[:LOOKED_AT]
    taken, of_blog, of_language = [], Counter[tuple[int, str]](), Counter[str]()
    for rows in (corrected, tagged):
        for post_id, blog, language, source, slugs in rows:
            if of_language[language] < OF_A_LANGUAGE and of_blog[blog, language] < OF_A_BLOG:
                of_language[language] += 1
                of_blog[blog, language] += 1
                taken.append((blog, post_id, language, f"{source[0]}{hash64(f'{post_id} {slugs}') % 16**6:x}"))
    examples: Examples = defaultdict(dict)
    for _, post_id, language, lesson in sorted(taken):
        examples[language][post_id] = lesson
    return examples


def _teach_otherwise(old: dict[str, list[str]], new: dict[str, list[str]]) -> bool:
    for language in old.keys() | new.keys():
        differing = set(old.get(language, [])) ^ set(new.get(language, []))
        if len(differing) > len(old.get(language, [])) / 10 or any(it[0] == Source.ADMIN[0] for it in differing):
            return True
    return False


def _newest(which: Q) -> dict[int, str]:
    """With their languages."""
    return dict(Post.objects.public().filter(which).order_by("-pk").values_list("pk", "language")[:AT_ONCE])


def _filed(ids: list[int]) -> Iterator[Filed]:
    rows = training_data.with_words(ids, FILED_CHARACTERS, "blog", "categories", "category_source")
    for post_id, title, text, blog, slugs, source in rows:
        yield Filed(post_id, blog, title, text, slugs, is_correction=source == Source.ADMIN)


def _apply(guesses: dict[int, list[str]]) -> None:
    ids = sorted(guesses)
    for start in range(0, len(ids), 100):
        with recording() as log:
            posts = [it for it in categories.locked(ids[start : start + 100]) if it.category_source != Source.ADMIN]
            categories.file([(post, (guesses[post.pk], Source.LEARNED)) for post in posts], log)
