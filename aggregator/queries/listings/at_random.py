"""One post of a listing, at random."""

import random

from django.utils import timezone

from aggregator.core.db.lookups import among
from aggregator.core.db.prepared import LazyQuery
from aggregator.core.errors import Invalid
from aggregator.models import Caller, Post
from aggregator.queries.listings.by_date import LATEST, in_order, places
from aggregator.queries.listings.conditions import each_article_once, is_of_one_blog, with_saved_list
from aggregator.queries.listings.filters import SavableFilter

ROUNDS = ((30, 100), (1000, 2000))  # how many ids are drawn, and how many posts are listed if none of them matches


def random_id(asked: SavableFilter, caller: Caller) -> int | None:
    """Each match is as likely: drawing ids finds one where they are many, and where they are few, all are listed."""
    if asked.sort:
        raise Invalid("sort", "a random post has no order")
    filters = with_saved_list(asked, caller)
    conditions, posts = each_article_once(filters, caller, timezone.now()), Post.objects.public()
    ids = Post.objects.values_list("pk", flat=True)
    first, last = ids.first() or 0, ids.last() or 0
    for tries, most in ROUNDS:
        drawn = among(random.randint(first, last) for _ in range(tries))
        if found := list(posts.filter(drawn, conditions.whole()).values_list("pk", flat=True)):
            return random.choice(found)
        if len(few := in_order(LazyQuery(places), conditions, None, most, is_of_one_blog(filters), LATEST)) < most:
            break
    return random.choice(few).pk if few else None
