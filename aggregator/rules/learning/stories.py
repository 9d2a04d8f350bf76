"""Groups posts into stories.

Two posts of different blogs are tied if they are close in time, and their links and words together say enough. A story
is the post with the most ties and those tied to it, so that one subject cannot lead on to the next without end.
"""

import heapq
import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from aggregator.rules.learning.habits import CLOSE_DAYS, Habits
from aggregator.rules.learning.rows import StoryCandidate
from aggregator.rules.learning.usage import Usage, Vector, is_repost, similarity
from aggregator.rules.terms.stems import other_stems

MAX_RECENT_POSTS = 3000  # A post is compared with none but this many before it.
MAX_KEYWORDS = 20  # This many of a post's weightiest words are used to find others.
MAX_COMPARED_WORDS = 80  # This many are used to compare two posts.
MAX_POSTS_PER_CLUE = 40  # A post is compared with this many of the latest posts that share a keyword or a page with it.
MAX_TIES = 20  # A post has at most this many ties to earlier ones.
MIN_TIE_STRENGTH = 1
# This much similarity, in this many shared words or more, ties two posts with no help from links.
TYING_SIMILARITY = 0.2
TYING_SHARED_WORDS = 4
MAX_FULL_WEIGHT_LINKS = 8  # A post with more links than this says less by each.
MAX_STORY_POSTS = 30

Ties = dict[int, dict[int, float]]  # For each post's id, the strength of its tie to each other post.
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


def find_stories(posts: Iterable[StoryCandidate]) -> list[list[int]]:
    """Returns each story as the ids of its posts, the leading one first.

    The posts are read twice, and must come oldest first.
    """
    usage = Usage()
    habits = Habits()
    for post in posts:
        usage.add(_stems((post.title + post.text).split(), post.language), post.language)
        habits.add(post)

    ties: Ties = defaultdict(dict)
    blog_of: dict[int, int] = {}
    replies: Counter[int] = Counter()  # For each post, how many of the posts tied to it link to it.
    profiles = (_profile(post, usage, habits) for post in posts)
    for profile, neighbours in _with_neighbours(profiles):
        strengths = {neighbour: _tie_strength(profile, neighbour) for neighbour in neighbours}
        for earlier in heapq.nlargest(MAX_TIES, strengths, key=strengths.__getitem__):
            if strengths[earlier] < MIN_TIE_STRENGTH:
                break
            ties[profile.id][earlier.id] = strengths[earlier]
            ties[earlier.id][profile.id] = strengths[earlier]
            blog_of[profile.id] = profile.blog
            blog_of[earlier.id] = earlier.blog
            if earlier.own_key in profile.links:
                replies[earlier.id] += 1
    return _group(ties, blog_of, replies)


def _stems(words: list[str], language: str) -> list[str]:
    stems = other_stems(language)
    return [stems[word] or word for word in words]


def _profile(post: StoryCandidate, usage: Usage, habits: Habits) -> Profile:
    title = _stems(habits.newsworthy_words(post.title, post.blog), post.language)
    text = _stems(habits.newsworthy_words(post.text, post.blog), post.language)
    vector = usage.vector(title, text, post.language)
    in_other_posts = [word for word in vector if usage.posts_with(word) > 1]
    weightiest = heapq.nlargest(MAX_COMPARED_WORDS, in_other_posts, key=vector.__getitem__)
    words = {word: vector[word] for word in weightiest}
    links = {link for link in post.links if habits.is_news(link, post)}
    return Profile(post.id, post.blog, post.day, post.title, words, post.own_key, links)


def _with_neighbours(posts: Iterable[Profile]) -> Iterator[tuple[Profile, list[Profile]]]:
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


def _tie_strength(one: Profile, other: Profile) -> float:
    """Returns how strongly two posts' links and words tie them. Two copies of one article have no tie."""
    word_similarity = similarity(one.words, other.words)
    if is_repost(word_similarity, one.title, other.title):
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


def _group(ties: Ties, blog_of: dict[int, int], replies: Counter[int]) -> list[list[int]]:
    """Returns the stories. Each starts from the best tied post that is not yet in one."""

    def standing(post_id: int) -> tuple[float, ...]:
        tied_blogs = {blog_of[tied_id] for tied_id in ties[post_id]}
        total_strength = round(sum(ties[post_id].values()), 6)
        return len(tied_blogs), replies[post_id], total_strength

    stories: dict[int, list[int]] = {}  # The keys are the ids of the leaders.
    leader_of: dict[int, int] = {}
    for leader in sorted(ties, key=standing, reverse=True):
        strongest_first = sorted(ties[leader], key=ties[leader].__getitem__, reverse=True)
        followers = [post_id for post_id in strongest_first if post_id not in leader_of]
        if leader not in leader_of and followers:
            stories[leader] = [leader, *followers]
            leader_of |= dict.fromkeys(stories[leader], leader)

    # A post is left over if all that it is tied to are in stories. It joins the story of its strongest tie.
    for post_id in sorted(ties.keys() - leader_of.keys()):
        closest = max(ties[post_id], key=ties[post_id].__getitem__)
        stories[leader_of[closest]].append(post_id)

    # The post that the others reply to comes first, even where one of them has more ties.
    return [sorted(story, key=lambda post_id: -replies[post_id])[:MAX_STORY_POSTS] for story in stories.values()]
