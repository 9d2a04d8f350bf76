"""Finds the terms that many more blogs use in one week than the site's other weeks would lead one to expect.

Evidence is the natural logarithm of the odds against chance.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from aggregator.rules.learning.stories.habits import CLOSE_DAYS
from aggregator.rules.learning.stories.term_index import Indexed, Term, TermIndex

MIN_BLOGS = 3
MIN_DAYS = 2  # A week that has just begun is taken to be this long, so that no day is measured against itself.
MIN_VOICES = 5  # A burst needs this many blogs, where one that features the term counts twice.
BASE_EVIDENCE = 2.5  # This much is needed beyond what the best of all the site's terms and weeks would have by chance.
MIN_TERMS = 30  # This is added to the count of those terms, which a small site has very few of.
MAX_EVERYDAY_EVIDENCE = 2.5  # Up to this much more is needed of a term that other weeks use too.
SHORT_WORD_EVIDENCE = 1.5  # This much more is needed of a term with no long word, such as "at the".
# Each blog that a burst is short of this many calls for more evidence, because a few share a word so easily.
MANY_BLOGS = 5
EVIDENCE_PER_MISSING_BLOG = 2.5
FAINT_EVIDENCE = 5  # A burst that is short of no more than this is no event by itself, but can tell two events apart.

# A name is in the title or the tags of about this share of the posts that hold it, and an ordinary word of about that.
NAME_FEATURED_SHARE = 0.5
WORD_FEATURED_SHARE = 0.08
MIN_COUNT_EVIDENCE = 4  # Titles add to the evidence only where the counts alone give this much.

# A young site has too little past to measure against. A long word that fills its week and is often featured is
# therefore measured as if there were earlier posts without it, up to this many posts in all.
YOUNG_SITE_POSTS = 100
YOUNG_SITE_WEEK_SHARE = 0.2
YOUNG_SITE_FEATURED_SHARE = 0.25

# If chance would explain more than this share of a burst's posts, only those that feature the term belong to it.
MAX_CHANCE_SHARE = 0.2
FRINGE_DAYS = 2  # Otherwise, even those that come this long before or after its week do.


class Burst(NamedTuple):
    posts: list[int]
    featured: list[int]  # These posts have the term in their titles or tags.
    is_pair: bool
    strength: float  # This is the evidence beyond what is needed, so a faint burst's is negative.


class Sample(NamedTuple):
    """Counts some posts, those of them that use a term, and those that feature it."""

    posts: int
    uses: int
    featured: int


def find_bursts(index: TermIndex) -> list[Burst]:
    """Returns every burst, the strongest first. A term may have several, as the name of a yearly event does."""
    term_count = MIN_TERMS + sum(1 for _ in index.terms(MANY_BLOGS))
    found: list[Burst] = []
    for term in index.terms(MIN_BLOGS):
        found += _bursts_of(term, index, term_count)
    return sorted(found, key=lambda burst: -burst.strength)


def _bursts_of(term: Term, index: TermIndex, term_count: int) -> Iterator[Burst]:
    # A term is measured against the posts of the languages that use it, which may have come to the site lately.
    languages = {post.language for post in term.posts}
    post_count = index.count(languages, -math.inf, math.inf)
    for posts in _busiest_weeks(term.posts):
        first_day = min(posts[0].day, index.posts[-1].day - MIN_DAYS)
        week_count = index.count(languages, first_day, posts[0].day + CLOSE_DAYS)
        featuring = [post for post in posts if post.id in term.featured]
        # Within the week, a blog that repeats itself counts once.
        week = Sample(week_count - len(posts) + _blogs(posts), _blogs(posts), _blogs(featuring))
        rest = Sample(post_count - week_count, len(term.posts) - len(posts), len(term.featured) - len(featuring))
        if week.uses + week.featured < MIN_VOICES:
            continue
        if term.is_long and _fills_a_young_site(week, len(featuring) / len(posts)):
            rest = rest._replace(posts=max(rest.posts, YOUNG_SITE_POSTS - week_count))

        trials = term_count * post_count / week_count
        strength = _evidence(week, rest) - _needed_evidence(term, week, rest, trials)
        if strength < -FAINT_EVIDENCE:
            continue
        is_often_chance = week.posts * rest.uses > MAX_CHANCE_SHARE * week.uses * rest.posts
        members = featuring if is_often_chance else _with_fringe(posts, term.posts)
        if _blogs(members) >= MIN_BLOGS:
            ids = [post.id for post in members]
            yield Burst(ids, [post_id for post_id in ids if post_id in term.featured], term.is_pair, strength)


def _blogs(posts: list[Indexed]) -> int:
    return len({post.blog for post in posts})


def _with_fringe(week: list[Indexed], posts: list[Indexed]) -> list[Indexed]:
    start = bisect_left(posts, week[0].day - FRINGE_DAYS, key=attrgetter("day"))
    end = bisect_right(posts, week[-1].day + FRINGE_DAYS, key=attrgetter("day"))
    return posts[start:end]


def _fills_a_young_site(week: Sample, featured_share: float) -> bool:
    is_widespread = week.uses >= max(MANY_BLOGS, YOUNG_SITE_WEEK_SHARE * week.posts)
    return is_widespread and featured_share >= YOUNG_SITE_FEATURED_SHARE


def _busiest_weeks(posts: list[Indexed]) -> Iterator[list[Indexed]]:
    """Yields the posts of the weeks in which the most blogs wrote. No two of the weeks overlap."""
    weeks = []
    posts_by_blog: Counter[int] = Counter()
    end = 0
    for start, post in enumerate(posts):
        while end < len(posts) and posts[end].day <= post.day + CLOSE_DAYS:
            posts_by_blog[posts[end].blog] += 1
            end += 1
        if len(posts_by_blog) >= MIN_BLOGS:
            weeks.append((-len(posts_by_blog), start, end))
        posts_by_blog[post.blog] -= 1
        if not posts_by_blog[post.blog]:
            del posts_by_blog[post.blog]

    taken: set[int] = set()
    for _, start, end in sorted(weeks):
        if start not in taken and end - 1 not in taken:
            taken.update(range(start, end))
            yield posts[start:end]


def _needed_evidence(term: Term, week: Sample, rest: Sample, trials: float) -> float:
    """Returns how much evidence makes a burst, where chance has this many terms and weeks to try."""
    for_few_blogs = EVIDENCE_PER_MISSING_BLOG * max(0, MANY_BLOGS - week.uses)
    for_everyday_word = min(math.log(1 + rest.uses), MAX_EVERYDAY_EVIDENCE)
    for_short_word = 0 if term.is_long else SHORT_WORD_EVIDENCE
    return BASE_EVIDENCE + math.log(trials) + for_few_blogs + for_everyday_word + for_short_word


def _evidence(week: Sample, rest: Sample) -> float:
    """Returns the evidence that a term names an event of the week, from how many blogs use it and feature it."""
    of_counts = _surprise(week.uses, week.posts, rest.uses, rest.posts)
    usual_share = max(WORD_FEATURED_SHARE, rest.featured / (rest.uses + 2))
    if of_counts >= MIN_COUNT_EVIDENCE and usual_share < NAME_FEATURED_SHARE:
        in_favour = week.featured * math.log(NAME_FEATURED_SHARE / usual_share)
        against = (week.uses - week.featured) * math.log((1 - usual_share) / (1 - NAME_FEATURED_SHARE))
        return of_counts + max(0, in_favour - against)
    return of_counts


def _surprise(uses: int, posts: int, other_uses: int, other_posts: int) -> float:
    """Returns the evidence that a week's posts use a term more than the others do, by the hypergeometric law."""
    if uses * other_posts <= other_uses * posts:
        return 0
    ways = _log_choices(posts, uses) + _log_choices(other_posts, other_uses)
    return _log_choices(posts + other_posts, uses + other_uses) - ways


def _log_choices(count: int, chosen: int) -> float:
    return math.lgamma(count + 1) - math.lgamma(chosen + 1) - math.lgamma(count - chosen + 1)
