"""Orders a story's posts by how well their titles say what the story is about."""

import math
from collections import Counter
from collections.abc import Iterable

from aggregator.rules.learning.rows import StoryCandidate
from aggregator.rules.learning.stories.habits import Habits
from aggregator.rules.learning.subject_terms import terms
from aggregator.rules.learning.usage import Usage

# A title's word is weighed as if this many more posts were without it, so that a name that fills a young site counts.
IMAGINED_POSTS = 50
ANSWERED_WEIGHT = 2  # The title of a post that all the others link to counts this many times more.


def best_titles_first(
    stories: list[list[int]], posts: Iterable[StoryCandidate], usage: Usage, habits: Habits, replies: Counter[int]
) -> list[list[int]]:
    """Returns the stories with their posts in order. `replies` counts the tied posts that link to each post."""
    number_of = {post_id: number for number, story in enumerate(stories) for post_id in story}
    # For each story, this counts the posts that hold each word of its titles. A post counts twice by its own title.
    holders: list[Counter[str]] = [Counter() for _ in stories]
    for post in posts:
        if post.id in number_of:
            holders[number_of[post.id]].update(set(terms(post.title, post.language)))
    for post in posts:
        if post.id in number_of:
            counts = holders[number_of[post.id]]
            counts.update(counts.keys() & terms(post.title + post.tags + post.text, post.language))

    standing = {}
    for post in posts:
        if post.id in number_of:
            number = number_of[post.id]
            title = terms(post.title, post.language)
            aptness = _aptness(title, holders[number], usage, post.language)
            aptness *= 1 + ANSWERED_WEIGHT * replies[post.id] / len(stories[number])
            # The title of a series counts only if most of the story repeats a word of it, as with a new release.
            is_repeated = any(holders[number][word] > len(stories[number]) + 1 for word in title)
            is_telling = bool(title) and (is_repeated or not habits.is_issue(post))
            standing[post.id] = is_telling, bool(post.title.strip()), round(aptness, 6), replies[post.id], -post.day
    return [sorted(story, key=standing.__getitem__, reverse=True) for story in stories]


def _aptness(title: list[str], holders: Counter[str], usage: Usage, language: str) -> float:
    """Returns more for a title whose rare words the other posts share, and less for one with much else in it."""
    shared = 0.0
    length = 0.0
    for word in dict.fromkeys(title):
        rarity = max(0, math.log((usage.posts_in(language) + IMAGINED_POSTS) / max(usage.posts_with(word), 1)))
        shared += rarity * (holders[word] - 2)  # The title's own post gave 2.
        length += rarity
    return shared / math.sqrt(length) if length else 0
