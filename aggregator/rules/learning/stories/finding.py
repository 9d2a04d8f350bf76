"""Groups posts into stories.

A story is the posts that name one event, or the post with the most ties and those tied to it, so that one subject
cannot lead on to the next without end. A round-up is part of no story.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable

from aggregator.rules.learning.rows import MIN_BLOGS_IN_A_STORY, StoryCandidate
from aggregator.rules.learning.stories.events import find_events
from aggregator.rules.learning.stories.habits import Habits
from aggregator.rules.learning.stories.leaders import best_titles_first
from aggregator.rules.learning.stories.round_ups import is_round_up, with_their_series
from aggregator.rules.learning.stories.ties import MIN_TIE_STRENGTH, profile_of, tie_strength, with_neighbours
from aggregator.rules.learning.subject_terms import terms
from aggregator.rules.learning.usage import Usage

MAX_TIES = 20  # A post has at most this many ties to earlier ones.

Ties = dict[int, dict[int, float]]  # For each post's id, the strength of its tie to each other post.


def find_stories(posts: Iterable[StoryCandidate]) -> list[list[int]]:
    """Returns each story as the ids of its posts, the leading one first.

    The posts are read several times, and must come oldest first.
    """
    usage = Usage()
    habits = Habits()
    blog_of = {}
    for post in posts:
        usage.add(terms(post.title + post.tags + post.text, post.language), post.language)
        habits.add(post)
        blog_of[post.id] = post.blog

    event_of = find_events(posts, usage, habits)
    ties, replies, round_ups = _find_ties(posts, usage, habits, event_of)
    for post_id in with_their_series(round_ups, posts, habits):
        event_of.pop(post_id, None)
        for tied_id in ties.pop(post_id, {}):
            del ties[tied_id][post_id]

    groups = _with_events(_tied_groups(ties, blog_of, replies), event_of)
    stories = [group for group in groups if len({blog_of[post_id] for post_id in group}) >= MIN_BLOGS_IN_A_STORY]
    return best_titles_first(stories, posts, usage, habits, replies)


def _find_ties(
    posts: Iterable[StoryCandidate], usage: Usage, habits: Habits, event_of: dict[int, int]
) -> tuple[Ties, Counter[int], set[int]]:
    """Returns the ties, how many of the posts that are tied to each post link to it, and the ids of the round-ups."""
    ties: Ties = defaultdict(dict)
    replies: Counter[int] = Counter()
    round_ups: set[int] = set()
    for profile, neighbours in with_neighbours(profile_of(post, usage, habits) for post in posts):
        if is_round_up(profile, neighbours, usage, event_of):
            round_ups.add(profile.id)
            continue
        strengths = {neighbour: tie_strength(profile, neighbour) for neighbour in neighbours}
        for earlier in heapq.nlargest(MAX_TIES, strengths, key=strengths.__getitem__):
            if strengths[earlier] < MIN_TIE_STRENGTH:
                break
            ties[profile.id][earlier.id] = strengths[earlier]
            ties[earlier.id][profile.id] = strengths[earlier]
            if earlier.own_key in profile.links:
                replies[earlier.id] += 1
    return ties, replies, round_ups


def _tied_groups(ties: Ties, blog_of: dict[int, int], replies: Counter[int]) -> list[list[int]]:
    """Returns the groups of tied posts. Each starts from the best tied post that is not yet in one."""

    def standing(post_id: int) -> tuple[float, ...]:
        tied_blogs = {blog_of[tied_id] for tied_id in ties[post_id]}
        total_strength = round(sum(ties[post_id].values()), 6)
        return len(tied_blogs), replies[post_id], total_strength

    groups: dict[int, list[int]] = {}  # The keys are the ids of the posts that they start from.
    centre_of: dict[int, int] = {}
    for centre in sorted(ties, key=standing, reverse=True):
        followers = [post_id for post_id in ties[centre] if post_id not in centre_of]
        if centre in centre_of or not followers:
            continue
        members = [centre, *followers]
        # Posts that are all tied to one earlier group are more of the same, and join it.
        tied_centres = [{centre_of.get(tied_id, centre) for tied_id in ties[post_id]} for post_id in members]
        joined = min(set.intersection(*tied_centres) - {centre}, default=centre)
        groups.setdefault(joined, []).extend(members)
        centre_of |= dict.fromkeys(members, joined)

    # A post is left over if all that it is tied to are in groups. It joins the group of its strongest tie.
    for post_id in sorted(ties.keys() - centre_of.keys()):
        if ties[post_id]:
            closest = max(ties[post_id], key=ties[post_id].__getitem__)
            groups[centre_of[closest]].append(post_id)
    return list(groups.values())


def _with_events(groups: list[list[int]], event_of: dict[int, int]) -> list[list[int]]:
    """Returns the events, and what they leave of the groups. An event that has half of a group takes all of it."""
    events = defaultdict(list)
    for post_id, event in sorted(event_of.items()):
        events[event].append(post_id)
    others = []
    for group in groups:
        rest = [post_id for post_id in group if post_id not in event_of]
        shares = Counter(event_of[post_id] for post_id in group if post_id in event_of)
        if shares and 2 * max(shares.values()) >= len(group):
            events[max(shares, key=shares.__getitem__)] += rest
        else:
            others.append(rest)
    return [*events.values(), *others]
