"""A post's categories. An admin's correction comes first, then its tags, its blog's default, and what was learned."""

import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core.db.bulk_rows import update_rows
from aggregator.core.db.prepared import prepared
from aggregator.core.errors import Conflict, Invalid
from aggregator.core.words import label
from aggregator.models import Blog, Category, Post
from aggregator.store import job_state
from aggregator.store.changelog.catching_up import Pass
from aggregator.store.changelog.recording import Recorder, recording
from aggregator.store.posts import batches, indexing
from aggregator.store.totals import counting

Source = Post.CategorySource
Categorisation = tuple[list[str], str]  # slugs, and their source

RULES = "categories"  # its state: when they were `changed_at`
SETTLING_SECONDS = 2  # a poll that read the old rules has committed by then
STEP = 500
COLUMNS = (*counting.COLUMNS, "author", "category_source")


@dataclass(frozen=True, eq=False)
class CategoryRules:
    slugs: frozenset[str]
    exact: dict[str, set[str]]
    wild: list[tuple[re.Pattern[str], str]]

    def categories(self, tags: Iterable[str]) -> list[str]:
        return sorted({slug for tag in tags for slug in _slugs_of(self, tag)})

    def categorise(self, tags: Iterable[str], blog: Blog, given: Categorisation = ([], Source.TAGS)) -> Categorisation:
        """`given` is what an admin or learning says, if either does."""
        slugs, source = sorted(self.slugs.intersection(given[0])), given[1]
        if source == Source.ADMIN:
            return slugs, source
        if tagged := self.categories(tags):
            return tagged, Source.TAGS
        if default := sorted(self.slugs.intersection(blog.categories)):
            return default, Source.BLOG
        return (slugs, source) if slugs and source == Source.LEARNED else ([], Source.TAGS)


@lru_cache(maxsize=4096)
def _slugs_of(rules: CategoryRules, tag: str) -> set[str]:
    key = label(tag)
    return {*rules.exact.get(key, ()), *(slug for pattern, slug in rules.wild if pattern.search(key))}


def current_rules() -> CategoryRules:
    return _compile(tuple(_written_rules()))


_written_rules = prepared(lambda: Category.objects.values_list("slug", "rules"))


@lru_cache(maxsize=1)
def _compile(categories: tuple[tuple[str, str], ...]) -> CategoryRules:
    rules = CategoryRules(frozenset(slug for slug, _ in categories), {}, [])
    for slug, text in categories:
        for rule in filter(None, map(label, re.split(r"[,\r\n]", text))):
            if (core := rule.strip("*")) == rule:
                rules.exact.setdefault(rule, set()).add(slug)
            else:
                start, end = ("" if rule[0] == "*" else "^"), ("" if rule[-1] == "*" else "$")
                rules.wild.append((re.compile(start + re.escape(core) + end), slug))
    return rules


def checked_slugs(slugs: Iterable[str]) -> list[str]:
    wanted = set(slugs)
    if unknown := wanted - current_rules().slugs:
        raise Invalid("categories", f"there is no category {min(unknown)[:50]}")
    return sorted(wanted)


def categorisation_of(post: Post) -> Categorisation:
    return post.categories, post.category_source


def file(posts: Iterable[tuple[Post, Categorisation]], log: Recorder) -> None:
    """Posts of locked blogs, each with what an admin or learning says. Only those that move are written and logged."""
    rules, moved = current_rules(), []
    for post, given in posts:
        if (filing := rules.categorise(post.tags, post.blog, given)) != categorisation_of(post):
            with log.totals.changing(post):
                (post.categories, post.category_source), post.updated_at = filing, timezone.now()
            log.post_updated(post)
            moved.append(post)
    update_rows(moved, ["categories", "category_source", "updated_at"])
    indexing.relabel(moved)


def locked(ids: Iterable[int]) -> list[Post]:
    return batches.under_lock(ids, Post.objects.only(*COLUMNS))


def correct(post_id: int, slugs: Sequence[str] | None) -> None:
    """An empty list says that it belongs in none, and None takes a correction back."""
    given = ([], Source.TAGS) if slugs is None else (checked_slugs(slugs), Source.ADMIN)
    with recording() as log:
        if not (posts := locked([post_id])):
            raise Conflict("This post has been erased.")
        file([(post, given) for post in posts if Source.ADMIN in (post.category_source, given[1])], log)


def apply_default(blog: Blog, post_ids: list[int], log: Recorder) -> None:
    """Files some posts of a locked blog again, after its default categories have changed."""
    posts = blog.posts.filter(pk__in=post_ids).exclude(state=Post.State.ERASED).only(*COLUMNS).order_by("pk")
    file([(post, categorisation_of(post)) for post in posts], log)


def carry_corrections(old_slug: str, new_slug: str) -> None:
    """When a category's slug changes."""
    corrected = Post.objects.filter(category_source=Source.ADMIN, labels__key=indexing.category_key(old_slug))
    for post_id, slugs in corrected.values_list("pk", "categories"):
        correct(post_id, sorted(current_rules().slugs & {*slugs, new_slug}))


def rules_changed() -> None:
    job_state.remember(RULES, changed_at=time.time())


def is_rebuilding() -> bool:
    filing = _filing_pass()
    return filing is not None and filing.seen() is None


def rebuild() -> None:
    """A step to a transaction, so that listings serve throughout."""
    if filing := _filing_pass():
        filing.run(lambda ids: _refile(Post.objects.filter(pk__in=ids)))


def _filing_pass() -> Pass | None:
    changed_at = job_state.state_of(RULES).get("changed_at")
    is_settled = changed_at and time.time() >= changed_at + SETTLING_SECONDS
    return Pass("filing", str(changed_at), STEP) if is_settled else None


def _refile(posts: QuerySet[Post]) -> None:
    rules, seen = current_rules(), posts.select_related("blog").only(*COLUMNS, "blog__categories")
    if stale := [
        it.pk for it in seen if rules.categorise(it.tags, it.blog, categorisation_of(it)) != categorisation_of(it)
    ]:
        with recording() as log:
            file([(post, categorisation_of(post)) for post in locked(stale)], log)
