"""Trending topics: terms in titles that many more blogs use now than usually do."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from urllib.parse import urlencode

import regex
from django.db.models import Q
from django.utils import timezone

from aggregator.core.parameters import Parameters, number, parameter
from aggregator.core.words import UNSPACED, words
from aggregator.listings.filters import LOWER_CASE, Texts, any_text
from aggregator.models import Post
from aggregator.models.posts import is_later_copy

RECENT, USUAL = timedelta(days=2), timedelta(days=30)
MOST_POSTS = 5000  # read from each of the two periods
LONE_CHARACTER = regex.compile(rf"{UNSPACED}\p{{M}}*", regex.V1)
# Other languages' small words fall away by being usual. These would show on a new site, which has no usual yet.
SMALL_WORDS = frozenset(
    words(
        "about after again all also and any are been before being between but can could day did does don first for "
        "from get had has have her here his how into its just like make more most new not now off one only our out "
        "over own part she should some than that the their them then there these they this those through too two "
        "under use using very was way were what when where which while who why will with without would you your "
        "සහ හා මේ ඒ අපි මම මගේ අපේ එක ගැන සඳහා නම් වන කරන ඇති නැති අද "
        "ஒரு மற்றும் இந்த அந்த என் நான் இது அது என்ன என்று பற்றி இல்லை இன்று"
    )
)


@dataclass(frozen=True)
class TopicFilter(Parameters):
    language: Texts = any_text(LOWER_CASE, "BCP 47 codes", lambda codes: Q(language__in=codes))
    limit: int = parameter(number(1, 100), "How many terms", default=20)


@dataclass(frozen=True)
class Topic:
    term: str
    language: str
    blogs: int
    posts: int
    score: float
    posts_url: str


def topics(asked: TopicFilter, origin: str) -> list[Topic]:
    now = timezone.now()
    wanted = Q(*asked.conditions())
    posts = Post.objects.public().filter(wanted, ~is_later_copy(wanted)).exclude(language="").order_by("-listed_at")
    recent = posts.filter(listed_at__gte=now - RECENT).values_list("language", "title", "blog")[:MOST_POSTS]
    earlier = posts.filter(listed_at__range=(now - USUAL, now - RECENT)).values_list("language", "title")[:MOST_POSTS]

    users: dict[tuple[str, str], list[int]] = defaultdict(list)
    written: dict[str, str] = {}
    for language, title, blog in recent:
        for term in set(_terms(title)):
            users[language, term].append(blog)
        written |= {"".join(words(word)): word for word in regex.findall(r"[\w\u200c\u200d]+", title)}
    usual = Counter((language, term) for language, title in earlier for term in set(_terms(title)))
    now_size, then_size = Counter(row[0] for row in recent), Counter(row[0] for row in earlier)

    found = []
    for (language, term), blogs in users.items():
        count, expected = len(set(blogs)), usual[language, term] * now_size[language] / max(then_size[language], 1)
        if count >= 2 and count > 2 * expected:
            url = f"{origin}/api/v1/posts/?{urlencode({'language': language, 'q': term})}"
            score = round((count - expected) / math.sqrt(expected + 1), 2)
            found.append(Topic(written.get(term, term), language, count, len(blogs), score, url))
    return sorted(found, key=lambda topic: (-topic.score, -topic.posts, topic.term))[: asked.limit]


def _terms(title: str) -> Iterator[str]:
    """Words; and in scripts without spaces, pairs of characters."""
    parts = words(title)
    yield from (
        word
        for word in parts
        if len(word) > 2 and not word.isdigit() and word not in SMALL_WORDS and not LONE_CHARACTER.fullmatch(word)
    )
    if not title.isascii():
        yield from ("".join(pair) for pair in pairwise(parts) if all(map(LONE_CHARACTER.fullmatch, pair)))
