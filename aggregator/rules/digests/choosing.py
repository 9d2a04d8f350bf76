"""Chooses the posts of one digest from those of its period.

Blogs take turns: each gets one place before any gets a second. Within a turn, the best score wins. Some places are
kept for the quietest blogs, which would otherwise never be chosen on a site whose busy blogs all have clicks.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from aggregator.rules.learning.rows import MIN_BLOGS_IN_A_STORY

PLACES = 10
QUIET_PLACES = 3
MAX_PLACES_PER_BLOG = 3
MAX_POSTS_PER_STORY = 10

# These are the points for each doubling of a count. A click is the cheapest to give, and so is worth the least.
CLICK_POINTS = 1
MENTION_POINTS = 2
STORY_POINTS = 2
QUIET_POINTS = 1.5  # The quietest blog gets this many, so two clicks or one mention outweigh them.
QUIETEST_DAYS = 90  # A blog that leaves this many days between its posts is as quiet as any.
QUIET_DAYS = 14  # Only a blog that leaves this many can take one of the `QUIET_PLACES`.


@dataclass(frozen=True, slots=True)
class Candidate:
    """A post of the period. No two candidates are the same article."""

    id: int
    blog: int
    days_between_posts: float  # This is the recent average of the post's blog.
    clicks: int = 0
    mentions: int = 0
    reading_minutes: int = 0
    story: int | None = None
    place_in_story: int = 0


@dataclass(frozen=True, slots=True)
class Contender:
    """What competes for one place: a post, or the posts of a story with the leading one first."""

    posts: Sequence[Candidate]

    @property
    def leader(self) -> Candidate:
        return self.posts[0]

    def merit(self) -> tuple[float, int, int]:
        """Returns the key by which the better of two is the greater. The longer read wins a tie, and then the newer."""
        clicks = sum(post.clicks for post in self.posts)
        mentions = max(post.mentions for post in self.posts)
        blogs = len({post.blog for post in self.posts})
        score = CLICK_POINTS * math.log2(1 + clicks)
        score += MENTION_POINTS * math.log2(1 + mentions)
        score += STORY_POINTS * math.log2(blogs)
        score += QUIET_POINTS * self.quietness()
        return score, self.leader.reading_minutes, self.leader.id

    def quietness(self) -> float:
        """Returns how seldom the leading post's blog posts, from 0 to 1."""
        days = min(self.leader.days_between_posts, QUIETEST_DAYS)
        return math.log1p(days) / math.log1p(QUIETEST_DAYS)


def choose(candidates: Sequence[Candidate]) -> list[list[int]]:
    """Returns the ids of the posts in each place, the best place first. Only a story's place has more than one."""
    turns = _in_turns(_contenders(candidates))
    if len({candidate.blog for candidate in candidates}) > 1:  # A blog that is alone crowds nobody out.
        turns = turns[:MAX_PLACES_PER_BLOG]
    in_order = [contender for turn in turns for contender in turn]
    if turns and len(turns[0]) > PLACES:
        in_order = _with_quiet_blogs(turns[0])
    return [[post.id for post in contender.posts[:MAX_POSTS_PER_STORY]] for contender in in_order[:PLACES]]


def _contenders(candidates: Sequence[Candidate]) -> list[Contender]:
    contenders = []
    posts_by_story = defaultdict(list)
    for candidate in candidates:
        if candidate.story is None:
            contenders.append(Contender([candidate]))
        else:
            posts_by_story[candidate.story].append(candidate)
    for posts in posts_by_story.values():
        if len({post.blog for post in posts}) >= MIN_BLOGS_IN_A_STORY:
            contenders.append(Contender(sorted(posts, key=lambda post: (post.place_in_story, post.id))))
        else:  # The rest of the story is outside the period or the filter.
            contenders += [Contender([post]) for post in posts]
    return contenders


def _in_turns(contenders: list[Contender]) -> list[list[Contender]]:
    """Returns the best of each blog, then the second best of each, and so on. Each turn has its best first."""
    turns: dict[int, list[Contender]] = defaultdict(list)
    turns_had: Counter[int] = Counter()
    for contender in sorted(contenders, key=Contender.merit, reverse=True):
        blog = contender.leader.blog
        turns[turns_had[blog]].append(contender)
        turns_had[blog] += 1
    return list(turns.values())


def _with_quiet_blogs(best_first: list[Contender]) -> list[Contender]:
    """Fills the places from more blogs than fit. The last few go to quiet blogs, as far as any are left."""
    open_places = PLACES - QUIET_PLACES
    others = best_first[open_places:]
    quiet = [contender for contender in others if contender.leader.days_between_posts >= QUIET_DAYS]
    busy = [contender for contender in others if contender.leader.days_between_posts < QUIET_DAYS]
    quiet.sort(key=Contender.quietness, reverse=True)
    return [*best_first[:open_places], *quiet, *busy][:PLACES]
