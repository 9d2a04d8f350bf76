"""Grouping posts into stories.

Two posts of different blogs are tied if they are close in time, and their links and words together say enough. A story
is the post with the most ties and those tied to it, so that one subject cannot lead on to the next without end.
"""

import heapq
import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from aggregator.rules.learning.rows import Told
from aggregator.rules.learning.usage import Usage, Vector, is_repost, likeness
from aggregator.rules.terms.stems import other_stems

CLOSE, MOST_RECENT = 7, 3000  # days, and posts
KEYWORDS, COMPARED = 20, 80  # of a post's weightiest words: to find others by, and to compare them by
MOST_SHARING = 40  # the latest posts with a word or a link, which a new one is compared with
MOST_USES = 500  # of a link, beyond which it is no news
MOST_TIES = 20  # from a post to earlier ones
ALIKE, SHARED_WORDS = 0.2, 4  # so much likeness, in so many words or more, ties two posts by itself
FEW_LINKS = 8  # a post with more links says less by each
LARGEST = 30  # posts

Ties = dict[int, dict[int, float]]


@dataclass(slots=True, eq=False)
class Talker:
    id: int
    blog: int
    day: float
    title: str
    words: Vector  # the weightiest first
    own_key: int
    links: set[int]

    @property
    def handles(self) -> list[str | int]:
        return [*islice(self.words, KEYWORDS), *self.links, *filter(None, [self.own_key])]


def find_stories(posts: Iterable[Told]) -> list[list[int]]:
    """Each is the ids of its posts, the leading one first. The posts come oldest first."""
    usage, habits = Usage(), Habits()
    for told in posts:
        usage.add(_stems(told.title + told.text, told.language), told.language)
        habits.add(told)
    ties: Ties = defaultdict(dict)
    blog_of, answers = dict[int, int](), Counter[int]()
    for post, earlier in _with_neighbours(_talker(post, usage, habits) for post in posts):
        for strength, other in heapq.nlargest(MOST_TIES, ((_tie(post, it), it) for it in earlier), lambda it: it[0]):
            if strength >= 1:
                ties[post.id][other.id] = ties[other.id][post.id] = strength
                blog_of |= {post.id: post.blog, other.id: other.blog}
                answers[other.id] += other.own_key in post.links
    return _grouped(ties, blog_of, answers)


class Habits:
    """Tells what is news from what a blog, or everyone, always has."""

    def __init__(self) -> None:
        self.posts = Counter[int]()  # by blog
        self.title_words = Counter[tuple[int, str]]()  # by blog
        self.uses: dict[int, list[tuple[int, float]]] = defaultdict(list)  # by link: blogs and days

    def add(self, post: Told) -> None:
        self.posts[post.blog] += 1
        self.title_words.update((post.blog, word) for word in set(post.title.split()))
        use = post.blog, post.day
        for key in post.links:
            if len(uses := self.uses[key]) < MOST_USES:
                uses.append(use)

    def telling(self, words: str, post: Told) -> str:
        """Without numbers, and the words of its blog's series, such as "weekly notes". Those tie by the calendar."""
        series = max(5, min(self.posts[post.blog] / 4, 20))
        return " ".join(it for it in words.split() if not it.isdigit() and self.title_words[post.blog, it] < series)

    def is_news(self, key: int, post: Told) -> bool:
        uses = self.uses[key]
        own, posts = sum(blog == post.blog for blog, _ in uses), self.posts[post.blog]
        if own == posts > 1 or own >= max(3, posts / 2) or own >= 8 or len(uses) == MOST_USES:
            return False
        long_before = sum(day < post.day - 2 * CLOSE for _, day in uses)
        return long_before < max(2, sum(abs(day - post.day) <= CLOSE for _, day in uses) / 2)


def _stems(words: str, language: str) -> list[str]:
    stems = other_stems(language)
    return [stems[word] or word for word in words.split()]


def _talker(post: Told, usage: Usage, habits: Habits) -> Talker:
    title, text = (_stems(habits.telling(words, post), post.language) for words in (post.title, post.text))
    vector = usage.vector(title, text, post.language)
    shared = [word for word in vector if usage.posts_with(word) > 1]
    words = {word: vector[word] for word in heapq.nlargest(COMPARED, shared, vector.__getitem__)}
    links = {key for key in post.links if habits.is_news(key, post)}
    return Talker(post.id, post.blog, post.day, post.title, words, post.own_key, links)


def _with_neighbours(posts: Iterable[Talker]) -> Iterator[tuple[Talker, list[Talker]]]:
    """Each, with the posts of other blogs that came just before it and share two keywords or a page with it."""
    recent: deque[Talker] = deque()
    holders: dict[str | int, list[Talker]] = defaultdict(list)
    for post in posts:
        while recent and (recent[0].day < post.day - CLOSE or len(recent) > MOST_RECENT):
            for handle in recent.popleft().handles:
                del holders[handle][0]
                if not holders[handle]:
                    del holders[handle]
        sharing = Counter[Talker]()
        for handle in post.handles:
            sharing.update(holders[handle][-MOST_SHARING:] * (2 if isinstance(handle, int) else 1))
        yield post, [other for other, count in sharing.items() if count > 1 and other.blog != post.blog]
        recent.append(post)
        for handle in post.handles:
            holders[handle].append(post)


def _tie(one: Talker, other: Talker) -> float:
    """1 is enough."""
    alike = likeness(one.words, other.words)
    if is_repost(alike, one.title, other.title):
        return 0
    says, other_says = (min(1, FEW_LINKS / max(len(post.links), 1)) for post in (one, other))
    by_links = says * (other.own_key in one.links) + other_says * (one.own_key in other.links)
    by_links += says * other_says * math.sqrt(len(one.links & other.links))
    shared = SHARED_WORDS if by_links else min(len(one.words.keys() & other.words.keys()), SHARED_WORDS)
    return by_links + alike / ALIKE * (shared - 1) / (SHARED_WORDS - 1)


def _grouped(ties: Ties, blog_of: dict[int, int], answers: Counter[int]) -> list[list[int]]:
    def standing(post_id: int) -> tuple[float, ...]:
        return len({blog_of[it] for it in ties[post_id]}), answers[post_id], round(sum(ties[post_id].values()), 6)

    stories: dict[int, list[int]] = {}
    story_of: dict[int, int] = {}
    for leader in sorted(ties, key=standing, reverse=True):
        free = [it for it in sorted(ties[leader], key=ties[leader].__getitem__, reverse=True) if it not in story_of]
        if leader not in story_of and free:
            stories[leader] = [leader, *free]
            story_of |= dict.fromkeys(stories[leader], leader)
    for left_over in sorted(ties.keys() - story_of.keys()):  # all that it is tied to are in stories
        stories[story_of[max(ties[left_over], key=ties[left_over].__getitem__)]].append(left_over)
    # The post that the others answer leads, even where one of them has more ties.
    return [sorted(story, key=lambda post_id: -answers[post_id])[:LARGEST] for story in stories.values()]
