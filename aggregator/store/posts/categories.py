"""Decides which categories a post is in, and keeps stored posts in line when the rules change.

An admin's correction comes first, then the post's tags, then its blog's default, and last what was learned.
"""

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict, Invalid
from aggregator.core.words import fold_label
from aggregator.models import Blog, Category, Post
from aggregator.store import job_state
from aggregator.store.changelog.catching_up import PostWalk
from aggregator.store.changelog.recording import Recorder, recording
from aggregator.store.posts import batches, indexing
from aggregator.store.posts.saving import save_posts
from aggregator.store.totals import counting

Source = Post.CategorySource
# The slugs of a post's categories, and their source.
Categorisation = tuple[list[str], str]

# This job's state says when the rules last changed, under `changed_at`.
RULES_JOB = "categories"
# The job that applies changed rules to every post. Its name is stored in the `Job` table.
REBUILDING_JOB = "filing"
# That job starts this long after a change, by when every poll that read the old rules has committed.
REBUILD_DELAY_SECONDS = 2
POSTS_PER_STEP = 500

# Categorising a stored post reads these columns.
COLUMNS = (*counting.COLUMNS, "author", "category_source")
RULE_SEPARATORS = re.compile(r"[,\r\n]")
MAX_QUOTED_SLUG_CHARACTERS = 50


@dataclass(frozen=True, eq=False)
class CategoryRules:
    """The rules of every category, compiled for matching tags. It is hashed by identity, for `_slugs_of`'s cache."""

    slugs: frozenset[str]
    # The slugs for each tag that a rule names in full.
    exact: dict[str, set[str]]
    # The pattern and the slug of each rule that has a *.
    wildcards: list[tuple[re.Pattern[str], str]]

    def categories(self, tags: Iterable[str]) -> list[str]:
        """Returns the slugs of the categories that these tags put a post in."""
        return sorted({slug for tag in tags for slug in _slugs_of(self, tag)})

    def categorise(self, tags: Iterable[str], blog: Blog, given: Categorisation = ([], Source.TAGS)) -> Categorisation:
        """Returns a post's categories and their source. `given` is what an admin or learning says, if either does."""
        given_slugs, given_source = given
        still_existing = sorted(self.slugs.intersection(given_slugs))
        if given_source == Source.ADMIN:
            return still_existing, given_source
        if tagged := self.categories(tags):
            return tagged, Source.TAGS
        if default := sorted(self.slugs.intersection(blog.categories)):
            return default, Source.BLOG
        if still_existing and given_source == Source.LEARNED:
            return still_existing, given_source
        return [], Source.TAGS


@lru_cache(maxsize=4096)
def _slugs_of(rules: CategoryRules, tag: str) -> set[str]:
    key = fold_label(tag)
    by_wildcard = {slug for pattern, slug in rules.wildcards if pattern.search(key)}
    return rules.exact.get(key, set()) | by_wildcard


def current_rules() -> CategoryRules:
    """Reads the rules, in one query. They are compiled again only if they have changed."""
    return _compile(tuple(Category.objects.values_list("slug", "rules")))


@lru_cache(maxsize=1)
def _compile(categories: tuple[tuple[str, str], ...]) -> CategoryRules:
    rules = CategoryRules(slugs=frozenset(slug for slug, _ in categories), exact={}, wildcards=[])
    for slug, text in categories:
        for written in RULE_SEPARATORS.split(text):
            rule = fold_label(written)
            if rule.startswith("*") or rule.endswith("*"):
                rules.wildcards.append((_wildcard_pattern(rule), slug))
            elif rule:
                rules.exact.setdefault(rule, set()).add(slug)
    return rules


def _wildcard_pattern(rule: str) -> re.Pattern[str]:
    start = "" if rule.startswith("*") else "^"
    end = "" if rule.endswith("*") else "$"
    return re.compile(start + re.escape(rule.strip("*")) + end)


def checked_slugs(slugs: Iterable[str]) -> list[str]:
    """Returns the slugs in order and without repeats. Raises `Invalid` if one names no category."""
    wanted = set(slugs)
    if unknown := wanted - current_rules().slugs:
        raise Invalid("categories", f"there is no category {min(unknown)[:MAX_QUOTED_SLUG_CHARACTERS]}")
    return sorted(wanted)


def categorisation_of(post: Post) -> Categorisation:
    return post.categories, post.category_source


def recategorise(posts: Iterable[tuple[Post, Categorisation]], log: Recorder) -> None:
    """Categorises posts of locked blogs again, each given with what an admin or learning says of it.

    Only the posts whose categories change are written and logged. Their `updated_at` stays, because feed readers would
    take a new one for an edit by the author.
    """
    rules = current_rules()
    edits: dict[Post, dict[str, Any]] = {}
    for post, given in posts:
        slugs, source = rules.categorise(post.tags, post.blog, given)
        if (slugs, source) != categorisation_of(post):
            edits[post] = {"categories": slugs, "category_source": source}
            log.post_updated(post)
    save_posts(edits, log)
    indexing.relabel(list(edits))


def locked(ids: Iterable[int]) -> list[Post]:
    """Locks the blogs of these posts, and returns the posts with the columns that categorising reads."""
    return batches.under_lock(ids, Post.objects.only(*COLUMNS))


def correct(post_id: int, slugs: Sequence[str] | None) -> None:
    """Sets a post's categories for an admin. An empty list puts the post in none, and None takes a correction back."""
    correction = None if slugs is None else checked_slugs(slugs)
    with recording() as log:
        posts = locked([post_id])
        if not posts:
            raise Conflict("This post has been erased.", Code.POST_ERASED)
        post = posts[0]
        if correction is not None:
            recategorise([(post, (correction, Source.ADMIN))], log)
        elif post.category_source == Source.ADMIN:
            recategorise([(post, ([], Source.TAGS))], log)


def apply_default(blog: Blog, post_ids: list[int], log: Recorder) -> None:
    """Categorises some posts of a locked blog again, after its default categories have changed."""
    posts = blog.posts.filter(pk__in=post_ids).exclude(state=Post.State.ERASED).only(*COLUMNS).order_by("pk")
    recategorise([(post, categorisation_of(post)) for post in posts], log)


def carry_corrections(old_slug: str, new_slug: str) -> None:
    """Keeps the posts that an admin put in a category in it, after the category's slug has changed."""
    corrected = Post.objects.filter(category_source=Source.ADMIN, labels__key=indexing.category_key(old_slug))
    for post_id, slugs in corrected.values_list("pk", "categories"):
        correct(post_id, sorted(current_rules().slugs & {*slugs, new_slug}))


def rules_changed() -> None:
    """Has a background job apply the present rules to every stored post."""
    job_state.save_state(RULES_JOB, changed_at=time.time())


def is_rebuilding() -> bool:
    rebuilding = _rebuilding_pass()
    return rebuilding is not None and rebuilding.seen() is None


def rebuild() -> None:
    """Applies changed rules to every post. Each step is a transaction of its own, so listings are served throughout."""
    if rebuilding := _rebuilding_pass():
        rebuilding.run(_apply_rules)


def _rebuilding_pass() -> PostWalk | None:
    """Returns the pass for the latest change of the rules, or None if there has been none or it is too soon."""
    changed_at = job_state.state_of(RULES_JOB).get("changed_at")
    if not changed_at or time.time() < changed_at + REBUILD_DELAY_SECONDS:
        return None
    return PostWalk(REBUILDING_JOB, str(changed_at), POSTS_PER_STEP)


def _apply_rules(ids: list[int]) -> None:
    """Looks for posts that are out of line with no lock held, and locks only the blogs of those."""
    rules = current_rules()
    stale = []
    for post in Post.objects.filter(pk__in=ids).select_related("blog").only(*COLUMNS, "blog__categories"):
        present = categorisation_of(post)
        if rules.categorise(post.tags, post.blog, present) != present:
            stale.append(post.pk)
    if stale:
        with recording() as log:
            recategorise([(post, categorisation_of(post)) for post in locked(stale)], log)
