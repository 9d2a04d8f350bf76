"""Finds trending topics, which are phrases in titles that many more blogs use at present than usually do."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Q
from django.utils import timezone

from aggregator.core.parameters import MAX_VALUES, Parameters, number, parameter
from aggregator.models import Caller, Post
from aggregator.models.posts import is_later_copy
from aggregator.models.readers import muted_by
from aggregator.queries.listings.filters import LOWER_CASE, Texts, any_text
from aggregator.queries.stats.phrases import Phrase, as_written, is_distinctive, phrases_in
from aggregator.store.learning.word_usage import current_usage

RECENT_PERIOD = timedelta(days=2)
USUAL_PERIOD = timedelta(days=30)  # The older posts of this period show how much a phrase is usually used.
MAX_POSTS_PER_PERIOD = 2000
MIN_BLOGS = 2
MIN_RISE = 2  # A topic needs more than this many times the blogs that its usual use would lead one to expect.


@dataclass(frozen=True)
class TrendingTopicsQuery(Parameters):
    language: Texts = any_text(LOWER_CASE, "BCP 47 codes", lambda codes: Q(language__in=codes))
    limit: int = parameter(number(1, 100), "How many topics", default=20)


@dataclass(frozen=True)
class Topic:
    term: str
    language: str
    blogs: int
    posts: int
    score: float
    posts_url: str


class Title(NamedTuple):
    text: str
    language: str
    blog_id: int
    post_id: int


class Trend(NamedTuple):
    phrase: Phrase
    language: str
    titles: list[Title]  # The recent titles that hold the phrase.
    score: float


def topics(asked: TrendingTopicsQuery, origin: str, caller: Caller) -> list[Topic]:
    """Returns the topics, the most surprising first. A phrase is left out if earlier topics have most of its posts."""
    trends = _trends(*_recent_and_earlier_titles(asked, caller))
    trends.sort(key=lambda trend: (-trend.score, -len(trend.phrase), trend.language, trend.phrase))
    found: list[Topic] = []
    covered_ids: set[int] = set()
    for trend in trends:
        if len(found) == asked.limit:
            break
        # The topic's link names its posts, so it can have no more of them than a filter takes.
        titles = sorted(trend.titles, key=lambda title: title.post_id)[-MAX_VALUES:]
        post_ids = [title.post_id for title in titles]
        if len(covered_ids.intersection(post_ids)) > len(post_ids) / 2:
            continue
        covered_ids.update(post_ids)
        found.append(
            Topic(
                term=as_written(trend.phrase, titles[0].text),
                language=trend.language,
                blogs=_blog_count(trend.titles),
                posts=len(post_ids),
                score=trend.score,
                posts_url=f"{origin}/api/v1/posts/?ids={','.join(map(str, post_ids))}",
            )
        )
    return found


def _recent_and_earlier_titles(asked: TrendingTopicsQuery, caller: Caller) -> tuple[list[Title], list[Title]]:
    now = timezone.now()
    wanted = Q(*asked.conditions()) & ~Q(blog__in=muted_by(caller))
    posts = Post.objects.public().filter(wanted, ~is_later_copy(wanted)).exclude(language="")
    rows = posts.order_by("-listed_at").values_list("title", "language", "blog", "pk")
    recent = rows.filter(listed_at__gte=now - RECENT_PERIOD)[:MAX_POSTS_PER_PERIOD]
    earlier = rows.filter(listed_at__range=(now - USUAL_PERIOD, now - RECENT_PERIOD))[:MAX_POSTS_PER_PERIOD]
    return [Title(*row) for row in recent], [Title(*row) for row in earlier]


def _trends(recent: list[Title], earlier: list[Title]) -> list[Trend]:
    """Returns the phrases that several blogs use in recent titles, and more than the earlier titles would suggest."""
    shared = _shared_phrases(recent)
    earlier_uses: Counter[tuple[str, Phrase]] = Counter()
    for title in earlier:
        for phrase in phrases_in(title.text):
            if (title.language, phrase) in shared:
                earlier_uses[title.language, phrase] += 1

    recent_posts = Counter(title.language for title in recent)
    earlier_posts = Counter(title.language for title in earlier)
    trends = []
    for (language, phrase), titles in shared.items():
        blog_count = _blog_count(titles)
        expected = earlier_uses[language, phrase] * recent_posts[language] / max(earlier_posts[language], 1)
        if blog_count > MIN_RISE * expected:
            surprise = (blog_count - expected) / math.sqrt(expected + 1)
            length_bonus = 1 + math.log(len(phrase))
            trends.append(Trend(phrase, language, titles, round(surprise * length_bonus, 2)))
    return trends


def _shared_phrases(titles: list[Title]) -> dict[tuple[str, Phrase], list[Title]]:
    """Returns the titles that hold each distinctive phrase which several blogs use, by language and phrase."""
    uses: dict[tuple[str, Phrase], list[Title]] = defaultdict(list)
    for title in titles:
        for phrase in phrases_in(title.text):
            uses[title.language, phrase].append(title)
    usage = current_usage()
    shared = {}
    for (language, phrase), its_titles in uses.items():
        is_shared = len(its_titles) >= MIN_BLOGS and _blog_count(its_titles) >= MIN_BLOGS  # The first test is quicker.
        if is_shared and is_distinctive(phrase, language, len(its_titles), usage):
            shared[language, phrase] = its_titles
    return shared


def _blog_count(titles: list[Title]) -> int:
    return len({title.blog_id for title in titles})
