"""Finds the stories anew among the latest posts, and stores them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from aggregator.core.db.lookups import among
from aggregator.models import Link, StoryPost
from aggregator.rules.identity.placement import LISTED_LAST
from aggregator.rules.learning.rows import STORY_CHARACTERS, StoryCandidate
from aggregator.rules.learning.stories.ids import StoredStory, carry_over
from aggregator.sandbox.one_off import call_in_new_process
from aggregator.store.learning import training_data

# The posts of this period are read, within these bounds on their number. The older ones show what is usual.
PERIOD = timedelta(days=45)
MIN_POSTS = 3000
MAX_POSTS = 10_000
SECONDS_PER_DAY = 86_400
WRITTEN_ROWS = 500  # This many rows are written in one statement.


class Membership(NamedTuple):
    """The columns of a `StoryPost`, but for its post."""

    story: int
    place: int | None
    last_at: datetime
    leads_to: int | None


def group_again() -> None:
    """Finds the stories among the latest posts. Those of older posts stay as they are."""
    newest_first = training_data.articles().filter(listed_at__gt=LISTED_LAST).order_by("-listed_at", "-pk")
    count_in_period = newest_first.filter(listed_at__gte=timezone.now() - PERIOD)[:MAX_POSTS].count()
    dates = dict(newest_first.values_list("pk", "listed_at")[: max(MIN_POSTS, count_in_period)])
    posts = _read_posts(dates)
    stories: list[list[int]] = call_in_new_process("aggregator.rules.learning.stories.finding:find_stories", posts)
    if dates:
        with transaction.atomic():
            _store(stories, dates)


def _store(found: list[list[int]], dates: dict[int, datetime]) -> None:
    """Writes the rows that have changed. `dates` has those of the posts that were read."""
    story_ids = set(StoryPost.objects.filter(among(dates, "post_id")).values_list("story", flat=True))
    columns = ("post", *Membership._fields)
    rows = StoryPost.objects.filter(among(story_ids, "story")).order_by("place", "pk").values_list(*columns)
    old = {post_id: Membership(*values) for post_id, *values in rows}
    stored = {story_id: StoredStory(story_id, [], []) for story_id in story_ids}
    for post_id, row in old.items():
        story = stored[row.story]
        (story.former_posts if row.place is None else story.posts).append(post_id)
    used_ids = story_ids | {post_id for post_id, row in old.items() if row.leads_to}
    posts_by_story, merged = carry_over(found, list(stored.values()), dates, used_ids)

    new = {post_id: row._replace(place=None) for post_id, row in old.items()}
    for story_id, post_ids in posts_by_story.items():
        last_at = max(dates.get(post_id) or old[post_id].last_at for post_id in post_ids)
        for place, post_id in enumerate(post_ids):
            leads_to = old[post_id].leads_to if post_id in old else None
            new[post_id] = Membership(story_id, place, last_at, leads_to)
    # This marks the ids of the new stories as used, and those of the stories that an earlier release stored.
    for story_id in (story_ids | posts_by_story.keys()) & new.keys():
        new[story_id] = new[story_id]._replace(leads_to=story_id)

    changed = [StoryPost(post_id=post_id, **row._asdict()) for post_id, row in new.items() if row != old.get(post_id)]
    StoryPost.objects.bulk_create(
        changed, WRITTEN_ROWS, update_conflicts=True, update_fields=Membership._fields, unique_fields=["post"]
    )
    for story_id, heir_id in merged.items():
        StoryPost.objects.filter(leads_to=story_id).update(leads_to=heir_id)
        StoryPost.objects.filter(story=story_id).update(story=heir_id)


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
        for post_id, (title, _, tags, text), blog_id, language in rows:
            day = dates[post_id].timestamp() / SECONDS_PER_DAY
            own_key = own_keys.get(post_id, 0)
            yield StoryCandidate(post_id, blog_id, day, language, title, text, own_key, sorted(links[post_id]), tags)
