"""Gives learned categories to the posts that have no other.

New posts are guessed at each round. Older ones are guessed again only when a correction is made or a tenth of a
language's examples have changed, and a post is written only if its category then changes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from django.db.models import Q

from aggregator.core.hashing import hash64
from aggregator.models import Change, Post
from aggregator.rules.learning.rows import CLASSIFIER_CHARACTERS, ClassifierPost
from aggregator.sandbox.one_off import call_in_new_process
from aggregator.store import job_state
from aggregator.store.changelog.catching_up import ABOVE_EVERY_ID
from aggregator.store.changelog.recording import recording
from aggregator.store.learning import training_data
from aggregator.store.posts import categories
from aggregator.store.posts.categories import Source

# The job's state has these keys:
#   examples  the fingerprints of the examples by which older posts were guessed, by language
#   before    the id below which older posts are still waiting to be guessed, or None if none is
JOB = "guessing"
MAX_CANDIDATE_EXAMPLES = 20_000  # This many corrected posts are looked at, and as many of the newest tagged ones.
MAX_EXAMPLES_PER_LANGUAGE = 2000
MAX_EXAMPLES_PER_BLOG = 150  # This holds in each language.
MAX_GUESSED_POSTS = 20_000  # A round guesses this many new posts, and as many older ones.
BATCH_POSTS = 100  # This many guesses are saved in one transaction.
FINGERPRINT_DIGITS = 6

Examples = dict[str, dict[int, str]]  # For each language, the fingerprint of each example by its id, blog by blog.
Fingerprints = dict[str, list[str]]  # The keys are languages.


def guess_again(seen: int) -> bool:
    """Guesses the posts that changed after change number `seen`, and some older ones if need be.

    Returns True if more older posts are still waiting.
    """
    examples = _choose_examples()
    state = job_state.state_of(JOB)
    fingerprints = {language: sorted(by_id.values()) for language, by_id in examples.items()}
    if _differ_much(state.get("examples", {}), fingerprints):
        state = {"examples": fingerprints, "before": ABOVE_EVERY_ID}

    is_uncategorised = Q(category_source=Source.TAGS, categories=[], language__in=list(examples))
    changed_ids = Change.objects.filter(number__gt=seen, type__startswith="post").values("object_id")
    new_posts = _languages_of_newest(is_uncategorised & Q(pk__in=changed_ids))
    if len(new_posts) == MAX_GUESSED_POSTS:  # There are too many for one round, so they are taken as older posts are.
        new_posts = {}
        state["before"] = ABOVE_EVERY_ID
    may_be_guessed = is_uncategorised | Q(category_source=Source.LEARNED)
    older_posts = _languages_of_newest(may_be_guessed & Q(pk__lt=state.get("before") or 0))

    ids_by_language = defaultdict(list)
    for post_id, language in (new_posts | older_posts).items():
        ids_by_language[language].append(post_id)
    for language, ids in ids_by_language.items():
        example_posts = _read_posts(list(examples.get(language, {})))
        guesses = call_in_new_process("aggregator.rules.learning.classifying:guess", example_posts, _read_posts(ids))
        _save(guesses)

    has_more = len(older_posts) == MAX_GUESSED_POSTS
    state["before"] = min(older_posts) if has_more else None
    job_state.save_state(JOB, **state)
    return has_more


def _choose_examples() -> Examples:
    """Returns the posts to learn from: those that admins corrected, and then the newest whose tags gave a category."""
    newest_first = training_data.articles().order_by("-pk")
    rows = newest_first.values_list("pk", "blog", "language", "category_source", "categories")
    corrected = rows.filter(category_source=Source.ADMIN)[:MAX_CANDIDATE_EXAMPLES]
    tagged = rows.filter(category_source=Source.TAGS).exclude(categories=[])[:MAX_CANDIDATE_EXAMPLES]

    chosen = []
    count_by_language: Counter[str] = Counter()
    count_by_blog: Counter[tuple[int, str]] = Counter()
    for post_id, blog_id, language, source, slugs in chain(corrected, tagged):
        language_has_room = count_by_language[language] < MAX_EXAMPLES_PER_LANGUAGE
        blog_has_room = count_by_blog[blog_id, language] < MAX_EXAMPLES_PER_BLOG
        if language_has_room and blog_has_room:
            count_by_language[language] += 1
            count_by_blog[blog_id, language] += 1
            chosen.append((blog_id, post_id, language, _fingerprint(post_id, source, slugs)))

    examples: Examples = defaultdict(dict)
    for _, post_id, language, fingerprint in sorted(chosen):
        examples[language][post_id] = fingerprint
    return examples


def _fingerprint(post_id: int, source: str, slugs: list[str]) -> str:
    """Returns a short text that changes when what an example teaches does. It starts with the source's initial."""
    digest = hash64(f"{post_id} {slugs}") % 16**FINGERPRINT_DIGITS
    return f"{source[0]}{digest:x}"


def _differ_much(old: Fingerprints, new: Fingerprints) -> bool:
    """Says whether any correction has changed, or more than a tenth of any language's examples."""
    for language in old.keys() | new.keys():
        old_fingerprints = old.get(language, [])
        differing = set(old_fingerprints) ^ set(new.get(language, []))
        has_correction = any(fingerprint[0] == Source.ADMIN[0] for fingerprint in differing)
        if has_correction or len(differing) > len(old_fingerprints) / 10:
            return True
    return False


def _languages_of_newest(condition: Q) -> dict[int, str]:
    """Returns the language of each of the newest public posts that meet the condition, by the post's id."""
    posts = Post.objects.public().filter(condition).order_by("-pk")
    return dict(posts.values_list("pk", "language")[:MAX_GUESSED_POSTS])


def _read_posts(ids: list[int]) -> Iterator[ClassifierPost]:
    rows = training_data.with_words(ids, CLASSIFIER_CHARACTERS, "blog", "categories", "category_source")
    for post_id, fields, blog_id, slugs, source in rows:
        is_correction = source == Source.ADMIN
        yield ClassifierPost(post_id, blog_id, fields.title, fields.text, slugs, is_correction)


def _save(guesses: dict[int, list[str]]) -> None:
    """Gives posts their guessed categories, unless an admin has corrected them meanwhile."""
    ids = sorted(guesses)
    for start in range(0, len(ids), BATCH_POSTS):
        with recording() as log:
            posts = categories.locked(ids[start : start + BATCH_POSTS])
            uncorrected = [post for post in posts if post.category_source != Source.ADMIN]
            categories.recategorise([(post, (guesses[post.pk], Source.LEARNED)) for post in uncorrected], log)
