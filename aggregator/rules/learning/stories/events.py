"""Finds the events that many blogs write of in one week, by their names."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from aggregator.rules.learning.rows import StoryCandidate
from aggregator.rules.learning.stories.bursts import MIN_BLOGS, YOUNG_SITE_POSTS, Burst, find_bursts
from aggregator.rules.learning.stories.habits import Habits
from aggregator.rules.learning.stories.term_index import Indexed, TermIndex
from aggregator.rules.learning.subject_terms import terms, terms_and_pairs
from aggregator.rules.learning.usage import Usage

# A post that is about an event names it in its title, in its tags, near its start, or among its rarest words.
OPENING_CHARACTERS = 300
MAX_LATER_TERMS = 25
MAX_NAME_SHARE = 0.4  # A word that more of the posts hold than this is no part of a name, unless the site is young.
MAX_FEATURED_CHARACTERS = 200  # This much is read of a title, and of the tags.

# A burst is no event of its own if separate events hold this share of its posts, and none of them holds that alone.
PARTS_SHARE = 0.7
MAX_PARTS_OVERLAP = 0.25  # Events are separate if no more than this share of one's posts name another too.
MAX_PARTS_PER_POST = 20


def find_events(posts: Iterable[StoryCandidate], usage: Usage, habits: Habits) -> dict[int, int]:
    """Returns, for each post that has an event, a number that it shares with the event's other posts."""
    index = TermIndex()
    for post in posts:
        index.add(Indexed(post.id, post.blog, post.day, post.language), *_names_in(post, usage, habits))
    bursts = find_bursts(index)

    # A pair is never a part, or "the election" and "an election" would be two events.
    parts_by_post: dict[int, list[int]] = defaultdict(list)
    for number, burst in enumerate(bursts):
        for post_id in burst.posts:
            if burst.featured and not burst.is_pair and len(parts_by_post[post_id]) < MAX_PARTS_PER_POST:
                parts_by_post[post_id].append(number)

    event_of: dict[int, int] = {}
    for burst in bursts:
        if burst.strength >= 0 and not all(post_id in event_of for post_id in burst.posts):
            near = {number for post_id in burst.posts for number in parts_by_post[post_id]}
            for part in _separate_events(burst, [bursts[number] for number in sorted(near)]):
                _add(part, event_of)
    return event_of


def _names_in(post: StoryCandidate, usage: Usage, habits: Habits) -> tuple[set[str], set[str]]:
    """Returns the terms that may name the post's event: those of its title and tags, and those of its text."""
    max_posts = max(YOUNG_SITE_POSTS, MAX_NAME_SHARE * usage.posts_in(post.language))

    def could_be_a_name(term: str) -> bool:
        return MIN_BLOGS <= usage.posts_with(term) <= max_posts

    featured = terms_and_pairs(_start_of(post.title, MAX_FEATURED_CHARACTERS), post.language, could_be_a_name)
    for tag in _start_of(post.tags, MAX_FEATURED_CHARACTERS).split(","):
        featured |= terms_and_pairs(tag, post.language, could_be_a_name)
    if habits.is_issue(post):  # An issue of a series may mention anything.
        return featured, set()
    opening = terms_and_pairs(_start_of(post.text, OPENING_CHARACTERS), post.language, could_be_a_name)
    later = [(usage.posts_with(term), term) for term in set(terms(post.text, post.language)) - opening]
    rarest = [term for post_count, term in sorted(later) if MIN_BLOGS <= post_count <= max_posts]
    return featured, opening.union(rarest[:MAX_LATER_TERMS])


def _start_of(text: str, characters: int) -> str:
    return text[: text.rfind(" ", 0, characters) + 1] if len(text) > characters else text


def _separate_events(burst: Burst, near: list[Burst]) -> list[Burst]:
    """Returns the events that a burst spans, as "festival" does in a week with two, or else only the burst itself."""
    posts = set(burst.posts)
    featured = set(burst.featured)
    parts = []
    covered: set[int] = set()
    for other in near:
        is_smaller = len(posts.intersection(other.posts)) < PARTS_SHARE * len(posts)
        is_featured_as_often = len(other.featured) >= len(featured.intersection(other.posts))
        is_separate = len(covered.intersection(other.posts)) <= MAX_PARTS_OVERLAP * len(other.posts)
        if is_smaller and is_featured_as_often and is_separate:
            parts.append(other)
            covered.update(other.posts)
    return parts if len(covered & posts) >= PARTS_SHARE * len(posts) else [burst]


def _add(burst: Burst, event_of: dict[int, int]) -> None:
    """Makes an event of a burst's posts that have none. If most are in one already, the term is another name for it."""
    newcomers = [post_id for post_id in burst.posts if post_id not in event_of]
    earlier = Counter(event_of[post_id] for post_id in burst.posts if post_id in event_of)
    if len(newcomers) > earlier.total():
        event_of |= dict.fromkeys(newcomers, newcomers[0])
    elif len(earlier) == 1:
        event_of |= dict.fromkeys(newcomers, next(iter(earlier)))
