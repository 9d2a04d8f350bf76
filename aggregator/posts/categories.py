"""Which categories a post's tags put it in."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

from django.db import transaction
from django.utils import timezone

from aggregator.changelog.recording import recording
from aggregator.core.bulk_rows import update_rows
from aggregator.core.stopping import stopping
from aggregator.core.words import label
from aggregator.models import Category, Label, Post
from aggregator.posts.indexing import add_labels
from aggregator.site import job_state

JOB = "categories"
SETTLING_SECONDS = 2  # a poll that read the old rules has committed by then
STEP = 1000


@dataclass(frozen=True)
class Rules:
    exact: dict[str, set[str]]
    wild: list[tuple[re.Pattern[str], str]]

    def categories(self, tags: Iterable[str]) -> list[str]:
        slugs: set[str] = set()
        for tag in map(label, tags):
            slugs.update(self.exact.get(tag, ()), (slug for pattern, slug in self.wild if pattern.search(tag)))
        return sorted(slugs)


def current_rules() -> Rules:
    return _compile(tuple(Category.objects.values_list("slug", "rules")))


@lru_cache(maxsize=1)
def _compile(categories: tuple[tuple[str, str], ...]) -> Rules:
    rules = Rules({}, [])
    for slug, text in categories:
        for rule in filter(None, map(label, re.split(r"[,\r\n]", text))):
            if (core := rule.strip("*")) == rule:
                rules.exact.setdefault(rule, set()).add(slug)
            else:
                start, end = ("" if rule[0] == "*" else "^"), ("" if rule[-1] == "*" else "$")
                rules.wild.append((re.compile(start + re.escape(core) + end), slug))
    return rules


def rules_changed() -> None:
    job_state.remember(JOB, changed_at=time.time(), before=2**62)


def rebuild() -> None:
    """Walks the posts from the newest back, a step to a transaction, so that listings serve throughout."""
    state = job_state.state_of(JOB)
    if not state or time.time() < state["changed_at"] + SETTLING_SECONDS:
        return
    with job_state.exclusive(JOB, timedelta(minutes=1)) as mine:
        while mine and not stopping.is_set() and _step(state["changed_at"]):
            job_state.hold(JOB, timedelta(minutes=1))


@transaction.atomic
def _step(changed_at: float) -> bool:
    job = job_state.locked(JOB)
    if job.state.get("changed_at") != changed_at:
        return False
    rules = current_rules()
    posts = Post.objects.only("blog_id", "tags", "categories", "listed_at", "visible").order_by("-pk")
    seen = list(posts.filter(pk__lt=job.state["before"])[:STEP])
    job.state = {**job.state, "before": seen[-1].pk} if len(seen) == STEP else {}
    job.save(update_fields=["state"])
    stale = [post.pk for post in seen if post.categories != rules.categories(post.tags)]
    with recording() as log:
        moved = list(posts.select_for_update().filter(pk__in=stale))
        for post in moved:
            post.categories, post.updated_at = rules.categories(post.tags), timezone.now()
            log.post_updated(post)
        update_rows(moved, ["categories", "updated_at"])
        Label.objects.filter(post__in=stale).delete()
        add_labels(moved)
    return bool(job.state)
