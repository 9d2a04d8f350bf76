"""Measures how strongly two posts that are close in time are tied by their links and their words."""

import heapq
import math
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from aggregator.rules.learning.rows import StoryCandidate
from aggregator.rules.learning.stories.habits import CLOSE_DAYS, Habits
from aggregator.rules.learning.subject_terms import terms
from aggregator.rules.learning.usage import Usage, Vector, is_repost, similarity

MAX_RECENT_POSTS = 3000  # A post is compared with none but this many before it.
MAX_KEYWORDS = 20  # This many of a post's weightiest words are used to find others.
MAX_COMPARED_WORDS = 80  # This many are used to compare two posts.
MAX_POSTS_PER_CLUE = 40  # A post is compared with this many of the latest posts that share a keyword or a page with it.
MIN_TIE_STRENGTH = 1
# This much similarity, in this many shared words or more, ties two posts with no help from links.
TYING_SIMILARITY = 0.2
TYING_SHARED_WORDS = 4
MAX_FULL_WEIGHT_LINKS = 8  # A post with more links than this says less by each.
ALIKE_TITLES = 0.3  # Two titles that are this similar name one thing.

Clue = str | int  # This is a keyword, or the key of a page.


@dataclass(slots=True, eq=False)
class Profile:
    """The words and links of a post that could tie it to another."""

    id: int
    blog: int
    day: float
    title: str
    words: Vector  # The weightiest come first.
    own_key: int
    links: set[int]
    title_words: Vector
    is_issue: bool  # Whether its blog uses its title again and again.

    @property
    def clues(self) -> list[Clue]:
        """Returns the keywords and pages by which other posts can find this one."""
        clues: list[Clue] = [*islice(self.words, MAX_KEYWORDS), *self.links]
        if self.own_key:
            clues.append(self.own_key)
        return clues

    @property
    def link_weight(self) -> float:
        """Returns how much each of its links says, from 0 to 1."""
        return min(1, MAX_FULL_WEIGHT_LINKS / max(len(self.links), 1))


def profile_of(post: StoryCandidate, usage: Usage, habits: Habits) -> Profile:
    title = terms(post.title, post.language)
    text = terms(post.text, post.language)
    vector = usage.vector(habits.newsworthy(title, post.blog), habits.newsworthy(text, post.blog), post.language)
    in_other_posts = [word for word in vector if usage.posts_with(word) > 1]
    weightiest = heapq.nlargest(MAX_COMPARED_WORDS, in_other_posts, key=vector.__getitem__)
    words = {sys.intern(word): vector[word] for word in weightiest}  # The recent posts then share their words.
    links = {link for link in post.links if habits.is_news(link, post)}
    title_words = usage.vector([], title, post.language)
    is_issue = habits.is_issue(post)
    return Profile(post.id, post.blog, post.day, post.title, words, post.own_key, links, title_words, is_issue)


def with_neighbours(posts: Iterable[Profile]) -> Iterator[tuple[Profile, list[Profile]]]:
    """Yields each post with the other blogs' posts that came just before it and share a page or two keywords."""
    recent: deque[Profile] = deque()
    recent_by_clue: dict[Clue, list[Profile]] = defaultdict(list)  # Each list has the oldest post first.
    for post in posts:
        while recent and (recent[0].day < post.day - CLOSE_DAYS or len(recent) > MAX_RECENT_POSTS):
            oldest = recent.popleft()
            for clue in oldest.clues:
                del recent_by_clue[clue][0]
                if not recent_by_clue[clue]:
                    del recent_by_clue[clue]

        shared_clues: Counter[Profile] = Counter()
        for clue in post.clues:
            sharers = recent_by_clue[clue][-MAX_POSTS_PER_CLUE:]
            shared_clues.update(sharers)
            if isinstance(clue, int):  # A page counts as two keywords.
                shared_clues.update(sharers)
        yield post, [other for other, count in shared_clues.items() if count >= 2 and other.blog != post.blog]

        recent.append(post)
        for clue in post.clues:
            recent_by_clue[clue].append(post)


def tie_strength(one: Profile, other: Profile) -> float:
    """Returns how strongly two posts' links and words tie them. Two copies of one article have no tie."""
    word_similarity = similarity(one.words, other.words)
    if is_repost(word_similarity, one.title, other.title):
        return 0
    if _only_mentions(one, other) or _only_mentions(other, one):
        return 0

    by_links = 0.0
    if other.own_key in one.links:
        by_links += one.link_weight
    if one.own_key in other.links:
        by_links += other.link_weight
    if shared_links := one.links & other.links:
        by_links += one.link_weight * other.link_weight * math.sqrt(len(shared_links))

    # With no link to back it, similarity counts in full only if it rests on several words.
    shared_words = TYING_SHARED_WORDS
    if not by_links:
        shared_words = min(len(one.words.keys() & other.words.keys()), TYING_SHARED_WORDS)
    by_words = word_similarity / TYING_SIMILARITY * (shared_words - 1) / (TYING_SHARED_WORDS - 1)
    return by_links + by_words


def _only_mentions(issue: Profile, other: Profile) -> bool:
    """Says whether a post is an issue of a series, such as a newsletter, that has the other as one of its items.

    A series of releases is no newsletter: other posts link to its issues, or name them in their own titles.
    """
    if not issue.is_issue:
        return False
    if other.is_issue:
        return True
    is_answered = issue.own_key in other.links and other.own_key not in issue.links
    return not is_answered and similarity(issue.title_words, other.title_words) < ALIKE_TITLES
