"""Carries the ids of the stored stories over to those that a round has found."""

from collections import Counter, defaultdict
from collections.abc import Container
from typing import NamedTuple

MIN_SHARED_POSTS = 2  # One post may be about two things, so it takes this many to show that two stories are one.


class StoredStory(NamedTuple):
    id: int
    posts: list[int]  # The leading one comes first.
    former_posts: list[int]  # These have left it, and have joined no other since.


class Succession(NamedTuple):
    posts_by_story: dict[int, list[int]]  # A stored story that is missing from here has ended or merged.
    merged: dict[int, int]  # This has the id of each story that has merged, with that of the story that took it in.


def carry_over(
    found: list[list[int]], stored: list[StoredStory], read: Container[int], used_ids: Container[int]
) -> Succession:
    """Returns the stories as they are to be stored. `read` has the ids of the posts that the round has read.

    A story of which some posts were not read, because they are hidden, deleted or old, cannot be judged in full. It
    therefore loses no post but to another story. A new story takes the id of one of its posts that none has had before.
    """
    number_of = {post_id: number for number, posts in enumerate(found) for post_id in posts}
    forebears: dict[int | None, list[StoredStory]] = defaultdict(list)
    for story in sorted(stored, key=lambda story: (-len(story.posts), story.id)):
        forebears[_heir(story, number_of, read)].append(story)

    succession = Succession({}, {})
    for story in forebears[None]:
        if kept := _kept_posts(story, number_of, read):
            succession.posts_by_story[story.id] = kept
    for number, posts in enumerate(found):
        if not forebears[number]:
            if free_ids := [post_id for post_id in posts if post_id not in used_ids]:
                succession.posts_by_story[min(free_ids)] = posts
            continue
        largest, *others = forebears[number]
        kept = [post_id for story in forebears[number] for post_id in _kept_posts(story, number_of, read)]
        # What is left of a story as it ages would choose a worse leader than the whole did.
        is_only_a_rest = bool(kept) and not others and set(posts) <= set(largest.posts)
        if is_only_a_rest:
            staying = {*posts, *kept}
            succession.posts_by_story[largest.id] = [post_id for post_id in largest.posts if post_id in staying]
        else:
            succession.posts_by_story[largest.id] = posts + kept
        succession.merged.update((story.id, largest.id) for story in others)
    return succession


def _heir(story: StoredStory, number_of: dict[int, int], read: Container[int]) -> int | None:
    """Returns the number of the found story that continues a stored one, if any does."""
    posts = story.posts or story.former_posts  # A story that has ended may be found again.
    shares = Counter(number_of[post_id] for post_id in posts if post_id in number_of)
    if not shares:
        return None
    ((number, shared),) = shares.most_common(1)
    is_all_that_is_left = shared == sum(post_id in read for post_id in story.posts)
    return number if shared >= MIN_SHARED_POSTS or is_all_that_is_left else None


def _kept_posts(story: StoredStory, grouped: Container[int], read: Container[int]) -> list[int]:
    """Returns the posts that stay in a story although the round has put them in none."""
    if all(post_id in read for post_id in story.posts):
        return []
    return [post_id for post_id in story.posts if post_id not in grouped]
