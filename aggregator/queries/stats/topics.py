"""Trending topics: phrases in titles that many more blogs use now than usually do."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

import regex
from django.db.models import Q
from django.utils import timezone

from aggregator.core.parameters import MOST_VALUES, Parameters, number, parameter
from aggregator.core.words import UNSPACED, fold, words
from aggregator.models import Caller, Post
from aggregator.models.posts import is_later_copy
from aggregator.models.readers import muted_by
from aggregator.queries.listings.filters import LOWER_CASE, Texts, any_text
from aggregator.rules.learning.usage import FEWEST_POSTS, Usage
from aggregator.store.learning.word_usage import current_usage

RECENT, USUAL = timedelta(days=2), timedelta(days=30)
MOST_POSTS = 2000  # read from each of the two periods
LONGEST_PHRASE = 5  # words
LONGEST_TITLE = 200
# Shares of a language's posts. No phrase starts or ends with a small word, and no everyday word is one by itself.
SMALL, EVERYDAY = 0.25, 0.02
CLAUSE_END = regex.compile(r"[:;,!?|()\[\]\"“”«»。，：！？、]|\.\s|\s[-–—/]\s")
WORD = regex.compile(
    rf"{UNSPACED}\p{{M}}*|[[\w\u200c\u200d]--{UNSPACED}]+(?:[-.'’][[\w]--{UNSPACED}]+|\+\+|#)*", regex.V1
)
LONE_CHARACTER = regex.compile(rf"{UNSPACED}\p{{M}}*", regex.V1)
# Other languages' small words fall away by being usual. These would show on a new site, which has no usual yet.
SMALL_WORDS = frozenset(
    words(
        "a an as at be by do i if in is it me my no of on or so to up we "
        "about after again all also and any are been before being between but can could day did does don first for "
        "from get had has have her here his how into its just like make more most new not now off one only our out "
        "over own part she should some than that the their them then there these they this those through too two "
        "under use using very was way were what when where which while who why will with without would you your "
        "සහ හා මේ ඒ අපි මම මගේ අපේ එක ගැන සඳහා නම් වන කරන ඇති නැති අද "
        "ஒரு மற்றும் இந்த அந்த என் நான் இது அது என்ன என்று பற்றி இல்லை இன்று"
    )
)

Phrase = tuple[str, ...]  # folded words


@dataclass(frozen=True)
class TopicFilter(Parameters):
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


def topics(asked: TopicFilter, origin: str, caller: Caller) -> list[Topic]:
    now, usage = timezone.now(), current_usage()
    wanted = Q(*asked.conditions()) & ~Q(blog__in=muted_by(caller))
    posts = Post.objects.public().filter(wanted, ~is_later_copy(wanted)).exclude(language="").order_by("-listed_at")
    recent = posts.filter(listed_at__gte=now - RECENT).values_list("language", "title", "blog", "pk")[:MOST_POSTS]
    earlier = posts.filter(listed_at__range=(now - USUAL, now - RECENT)).values_list("language", "title")[:MOST_POSTS]
    now_size, then_size = Counter(row[0] for row in recent), Counter(row[0] for row in earlier)

    uses: dict[tuple[str, Phrase], dict[int, int]] = defaultdict(dict)  # each post's blog
    for language, title, blog, post_id in recent:
        for phrase in _phrases(title):
            uses[language, phrase][post_id] = blog
    shared = {
        it: users for it, users in uses.items() if len(set(users.values())) > 1 and _is_telling(*it, len(users), usage)
    }
    usual = Counter(
        it for language, title in earlier for phrase in _phrases(title) if (it := (language, phrase)) in shared
    )

    scored = []
    for (language, phrase), users in shared.items():
        blogs, expected = (
            len(set(users.values())),
            usual[language, phrase] * now_size[language] / max(then_size[language], 1),
        )
        if blogs > 2 * expected:
            surprise = (blogs - expected) / math.sqrt(expected + 1) * (1 + math.log(len(phrase)))
            scored.append((round(surprise, 2), blogs, language, phrase))

    found: list[Topic] = []
    counted: set[int] = set()
    titles = {post_id: title for _, title, _, post_id in recent}
    for score, blogs, language, phrase in sorted(scored, key=lambda it: (-it[0], -len(it[3]), it[2:])):
        ids = sorted(shared[language, phrase])[-MOST_VALUES:]
        if len(found) < asked.limit and len(counted.intersection(ids)) <= len(ids) / 2:  # or it is an earlier one again
            counted.update(ids)
            url = f"{origin}/api/v1/posts/?ids={','.join(map(str, ids))}"
            found.append(Topic(_as_written(phrase, titles[ids[0]]), language, blogs, len(ids), score, url))
    return found


def _phrases(title: str) -> set[Phrase]:
    return {
        phrase for clause in CLAUSE_END.split(fold(title[:LONGEST_TITLE])) for _, phrase in _runs(WORD.findall(clause))
    }


def _runs(found: list[str]) -> Iterator[tuple[int, Phrase]]:
    """With where each starts."""
    ends = [place for place, word in enumerate(found) if word not in SMALL_WORDS]
    for count, first in enumerate(ends):
        for last in ends[count : count + LONGEST_PHRASE]:
            if last - first < LONGEST_PHRASE:
                yield first, tuple(found[first : last + 1])


def _is_telling(language: str, phrase: Phrase, uses: int, usage: Usage) -> bool:
    """A word by itself must be a rare one. Where words are not spaced, it takes two characters to make one."""
    if not any(character.isalpha() for word in phrase for character in word):
        return False
    if LONE_CHARACTER.fullmatch(phrase[0]):
        return len(phrase) > 1
    posts = max(usage.posts_in(language), FEWEST_POSTS)
    # News is in the text of more posts than have it in their titles, and is no everyday word for that.
    first, last = ((usage.posts_with(word) - 3 * uses) / posts for word in (phrase[0], phrase[-1]))
    if len(phrase) > 1:
        return max(first, last) < SMALL
    return len(phrase[0]) > 2 and first <= (EVERYDAY if uses > 2 else 0)


def _as_written(phrase: Phrase, title: str) -> str:
    found = list(WORD.finditer(title))
    places = [place for place, run in _runs([fold(word[0]) for word in found]) if run == phrase]
    return title[found[places[0]].start() : found[places[0] + len(phrase) - 1].end()] if places else " ".join(phrase)
