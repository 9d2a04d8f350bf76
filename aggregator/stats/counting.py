"""Keeping the totals of tags and months: a blog is counted again whenever the change log names one of its posts."""

from collections import Counter
from datetime import datetime
from typing import Any

from django.db import connection, transaction
from django.db.models import Count, QuerySet

from aggregator.changelog.catching_up import Pass
from aggregator.core.bulk_rows import insert_rows
from aggregator.identity.placement import BOTTOM
from aggregator.models import Blog, Post, Total
from aggregator.posts.indexing import tag_key
from aggregator.site import job_state
from aggregator.stats.timeseries import Start

TOTALS = Pass("totals", 1, Blog, 500, follows_changes=True)
TAG, MONTH = "tag", "month"
ADD = f"""
    INSERT INTO aggregator_total (blog, kind, language, "key", count) VALUES ({Total.SITE}, %s, %s, %s, %s)
    ON CONFLICT (blog, kind, language, "key") DO UPDATE SET count = aggregator_total.count + excluded.count
"""
DROP_IF_NONE = f"""
    DELETE FROM aggregator_total WHERE blog = {Total.SITE} AND kind = %s AND language = %s AND "key" = %s AND count = 0
"""


def counted(kind: str, posts: QuerySet[Post], *columns: str) -> QuerySet[Any, Any]:
    if kind == MONTH:
        dated = posts.filter(listed_at__gt=BOTTOM)
        return dated.values_list(*columns, Start("listed_at", "month")).annotate(n=Count("*"))
    return posts.filter(labels__key__startswith=tag_key("")).values_list(*columns, "labels__key").annotate(n=Count("*"))


def as_key(value: str | datetime) -> str:
    return value if isinstance(value, str) else f"{value:%Y-%m}"


def keep_totals() -> None:
    TOTALS.run(_count_again)


def _count_again(blog_ids: list[int]) -> None:
    posts = Post.objects.public().filter(blog__in=blog_ids)
    new = {
        (blog, kind, language, as_key(key)): count
        for kind in (TAG, MONTH)
        for blog, language, key, count in counted(kind, posts, "blog", "language")
    }
    with transaction.atomic():
        job_state.locked(TOTALS.name)
        stored = Total.objects.filter(blog__in=blog_ids)
        old = {row[:4]: row[4] for row in stored.values_list("blog", "kind", "language", "key", "count")}
        changed, site = set(), Counter[tuple[str, str, str]]()
        for (blog, kind, language, key), gain in ((it, new.get(it, 0) - old.get(it, 0)) for it in new | old):
            if gain:
                changed.add(blog)
                site.update({(kind, language, key): gain, (kind, Total.ANY_LANGUAGE, key): gain})
        stored.filter(blog__in=changed).delete()
        names = ("blog", "kind", "language", "key")
        insert_rows([Total(**dict(zip(names, it, strict=True)), count=n) for it, n in new.items() if it[0] in changed])
        with connection.cursor() as cursor:
            cursor.executemany(ADD, [(*cell, gain) for cell, gain in site.items()])
            cursor.executemany(DROP_IF_NONE, [cell for cell, gain in site.items() if gain < 0])
