"""Tells a round-up or a newsletter by what it does: it reports several unrelated things."""

from collections.abc import Iterable
from itertools import islice

from aggregator.rules.learning.rows import StoryCandidate
from aggregator.rules.learning.stories.habits import Habits
from aggregator.rules.learning.stories.ties import MAX_KEYWORDS, Profile
from aggregator.rules.learning.subject_terms import terms
from aggregator.rules.learning.usage import Usage, similarity

MIN_SUBJECTS = 3
# A post reports another if it links to it, has this many of its rare keywords, or repeats this share of its title.
MIN_RETOLD_KEYWORDS = 3
QUOTED_TITLE_SHARE = 0.9
MIN_TITLE_WORDS = 3
# A word is rare if no more than this share of the posts hold it, or this many on a small site.
RARE_SHARE = 0.01
RARE_POSTS = 3
ONE_SUBJECT_SIMILARITY = 0.15  # Two reported posts that are this similar count as one subject.
# A series is a newsletter if this share of its posts are round-ups, and at least this many.
NEWSLETTER_SHARE = 1 / 3
MIN_NEWSLETTER_ROUND_UPS = 2


def is_round_up(post: Profile, earlier: Iterable[Profile], usage: Usage, event_of: dict[int, int]) -> bool:
    """Says whether a post reports several separate subjects. An event that it names is one of them."""
    rare_posts = max(RARE_POSTS, RARE_SHARE * usage.posts.total())
    rare_words = {word for word in post.words if usage.posts_with(word) <= rare_posts}
    events = {event_of[post.id]} if post.id in event_of else set()
    subjects: list[Profile] = []
    for other in earlier:
        retold = rare_words.intersection(islice(other.words, MAX_KEYWORDS))
        if not _reports(post, other, retold):
            continue
        rare_words -= retold  # A word speaks for one subject only.
        if other.id in event_of:
            events.add(event_of[other.id])
        elif not any(_are_one_subject(other, known) for known in subjects):
            subjects.append(other)
        if len(events) + len(subjects) >= MIN_SUBJECTS:
            return True
    return False


def with_their_series(round_ups: set[int], posts: Iterable[StoryCandidate], habits: Habits) -> set[int]:
    """Returns the round-ups, and the other posts of each series in which they are usual."""
    series_by_blog: dict[int, list[int]] = {}
    for post in posts:
        title = terms(post.title, post.language)
        if habits.is_issue(post) or habits.newsworthy(title, post.blog) != title:
            series_by_blog.setdefault(post.blog, []).append(post.id)
    found = set(round_ups)
    for series in series_by_blog.values():
        if len(round_ups.intersection(series)) >= max(MIN_NEWSLETTER_ROUND_UPS, NEWSLETTER_SHARE * len(series)):
            found.update(series)
    return found


def _reports(post: Profile, other: Profile, retold: set[str]) -> bool:
    if other.own_key in post.links or len(retold) >= MIN_RETOLD_KEYWORDS:
        return True
    if not retold or len(other.title_words) < MIN_TITLE_WORDS:
        return False
    return sum(weight**2 for word, weight in other.title_words.items() if word in post.words) >= QUOTED_TITLE_SHARE


def _are_one_subject(one: Profile, other: Profile) -> bool:
    if one.own_key in other.links or other.own_key in one.links or one.links & other.links:
        return True
    return similarity(one.words, other.words) >= ONE_SUBJECT_SIMILARITY
