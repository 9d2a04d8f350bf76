"""Finds the stories anew among the latest posts, and stores them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from aggregator.models import Link, StoryPost
from aggregator.rules.identity.placement import LISTED_LAST
from aggregator.rules.learning.rows import STORY_CHARACTERS, StoryCandidate
from aggregator.sandbox.one_off import call_in_new_process
from aggregator.store.learning import training_data

# The posts of this period are read, within these bounds on their number. The older ones show what is usual.
PERIOD = timedelta(days=45)
MIN_POSTS = 3000
MAX_POSTS = 10_000
SECONDS_PER_DAY = 86_400


def group_again() -> None:
    """Replaces all the stored stories."""
    newest_first = training_data.articles().filter(listed_at__gt=LISTED_LAST).order_by("-listed_at", "-pk")
    count_in_period = newest_first.filter(listed_at__gte=timezone.now() - PERIOD)[:MAX_POSTS].count()
    dates = dict(newest_first.values_list("pk", "listed_at")[: max(MIN_POSTS, count_in_period)])
    posts = _read_posts(dates)
    stories: list[list[int]] = call_in_new_process("aggregator.rules.learning.stories:find_stories", posts)

    rows = []
    for story in stories:
        last_at = max(dates[post_id] for post_id in story)
        for place, post_id in enumerate(story):
            rows.append(StoryPost(post_id=post_id, story=story[0], place=place, last_at=last_at))
    with transaction.atomic():
        StoryPost.objects.all().delete()
        StoryPost.objects.bulk_create(rows)


def _read_posts(dates: dict[int, datetime]) -> Iterator[StoryCandidate]:
    """Yields the posts whose dates are given, the oldest first. `dates` has the newest first."""
    ids = list(reversed(dates))
    for start in range(0, len(ids), training_data.BATCH_POSTS):
        batch = ids[start : start + training_data.BATCH_POSTS]
        own_keys = {}
        links = defaultdict(list)
        for post_id, key, is_own in Link.objects.filter(post__in=batch).values_list("post", "key", "is_own"):
            if is_own:
                own_keys[post_id] = key
            else:
                links[post_id].append(key)
        rows = training_data.with_words(batch, STORY_CHARACTERS, "blog", "language")
        for post_id, title, text, blog_id, language in rows:
            day = dates[post_id].timestamp() / SECONDS_PER_DAY
            own_key = own_keys.get(post_id, 0)
            yield StoryCandidate(post_id, blog_id, day, language, title, text, own_key, sorted(links[post_id]))
