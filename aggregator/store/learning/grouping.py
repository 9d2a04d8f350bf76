"""Keeping the stories, which are found anew among the latest posts."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from aggregator.core.db.bulk_rows import insert_rows
from aggregator.models import Link, StoryPost
from aggregator.rules.identity.placement import BOTTOM
from aggregator.rules.learning.rows import TOLD_CHARACTERS, Told
from aggregator.sandbox.one_off import call_in_new_process
from aggregator.store.learning import training_data

# The posts of so long are read, but at least and at most so many. The older ones show what is usual.
SPAN, FEWEST, MOST = timedelta(days=45), 3000, 10_000


def group_again() -> None:
    newest = training_data.articles().filter(listed_at__gt=BOTTOM).order_by("-listed_at", "-pk")
    count = max(FEWEST, newest.filter(listed_at__gte=timezone.now() - SPAN)[:MOST].count())
    dates = dict(newest.values_list("pk", "listed_at")[:count])
    stories: list[list[int]] = call_in_new_process("aggregator.rules.learning.stories:find_stories", _told(dates))
    rows = [
        StoryPost(post_id=post_id, story=story[0], place=place, last_at=max(dates[it] for it in story))
        for story in stories
        for place, post_id in enumerate(story)
    ]
    with transaction.atomic():
        StoryPost.objects.all().delete()
        insert_rows(rows)


def _told(dates: dict[int, datetime]) -> Iterator[Told]:
    ids = list(reversed(dates))
    for start in range(0, len(ids), training_data.STEP):
        some, own, links = ids[start : start + training_data.STEP], {}, defaultdict(list)
        for post_id, key, is_own in Link.objects.filter(post__in=some).values_list("post", "key", "is_own"):
            if is_own:
                own[post_id] = key
            else:
                links[post_id].append(key)
        for post_id, title, text, blog, language in training_data.with_words(some, TOLD_CHARACTERS, "blog", "language"):
            day = dates[post_id].timestamp() / 86400
            yield Told(post_id, blog, day, language, title, text, own.get(post_id, 0), sorted(links[post_id]))
