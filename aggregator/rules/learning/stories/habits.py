"""Tells what is news in a post from what its blog, or every blog, always has."""

from collections import Counter, defaultdict
from typing import NamedTuple

from aggregator.rules.learning.rows import StoryCandidate
from aggregator.rules.learning.subject_terms import terms

CLOSE_DAYS = 7  # Posts that are further apart than this are not about the same news.
MAX_LINK_USES = 500  # A page that so many posts link to is no news.

# A word names a series if a quarter of a blog's titles hold it, but that takes at least 5 titles and at most 20.
SERIES_SHARE = 1 / 4
MIN_SERIES_TITLES = 5
MAX_SERIES_TITLES = 20
MIN_ISSUES = 3  # A title that a blog uses this often, but for its numbers and dates, is that of a series.

# A link is a blog's habit if half of the blog's posts have it, but that takes at least 3 posts and at most 8.
HABIT_SHARE = 1 / 2
MIN_HABIT_POSTS = 3
MAX_HABIT_POSTS = 8

MIN_OLD_USES = 2  # A page that fewer posts linked to long before is still news.


class LinkUse(NamedTuple):
    blog: int
    day: float


class Habits:
    """Counts the titles and links of the posts that are added, oldest first, and then answers for any of them."""

    def __init__(self) -> None:
        self.posts_by_blog: Counter[int] = Counter()
        self.titles_by_blog_and_word: Counter[tuple[int, str]] = Counter()
        self.days_by_blog_and_title: dict[int, list[float]] = defaultdict(list)  # The keys are hashes.
        self.uses_by_link: dict[int, list[LinkUse]] = defaultdict(list)

    def add(self, post: StoryCandidate) -> None:
        self.posts_by_blog[post.blog] += 1
        title = terms(post.title, post.language)
        self.titles_by_blog_and_word.update((post.blog, word) for word in set(title))
        if title:
            self.days_by_blog_and_title[hash((post.blog, *title))].append(post.day)
        use = LinkUse(post.blog, post.day)
        for link in post.links:
            uses = self.uses_by_link[link]
            if len(uses) < MAX_LINK_USES:
                uses.append(use)

    def newsworthy(self, words: list[str], blog: int) -> list[str]:
        """Returns the words without those of the blog's series, such as "weekly notes"."""
        series_titles = max(MIN_SERIES_TITLES, min(self.posts_by_blog[blog] * SERIES_SHARE, MAX_SERIES_TITLES))
        titles_with = self.titles_by_blog_and_word
        return [word for word in words if titles_with.get((blog, word), 0) < series_titles]

    def is_issue(self, post: StoryCandidate) -> bool:
        """Says whether the post's blog has used its title again and again, for longer than an event lasts."""
        days = self.days_by_blog_and_title.get(hash((post.blog, *terms(post.title, post.language))), [])
        return len(days) >= MIN_ISSUES and days[-1] - days[0] > CLOSE_DAYS

    def is_news(self, link: int, post: StoryCandidate) -> bool:
        """Says whether a link is neither a habit of the post's blog nor a page that was often linked to long before."""
        uses = self.uses_by_link[link]
        if len(uses) == MAX_LINK_USES or self._is_habit(uses, post.blog):
            return False
        old_uses = [use for use in uses if use.day < post.day - 2 * CLOSE_DAYS]
        close_uses = [use for use in uses if abs(use.day - post.day) <= CLOSE_DAYS]
        return len(old_uses) < max(MIN_OLD_USES, len(close_uses) / 2)

    def _is_habit(self, uses: list[LinkUse], blog: int) -> bool:
        own_uses = len([use for use in uses if use.blog == blog])
        post_count = self.posts_by_blog[blog]
        is_in_every_post = post_count > 1 and own_uses == post_count
        return is_in_every_post or own_uses >= max(MIN_HABIT_POSTS, min(post_count * HABIT_SHARE, MAX_HABIT_POSTS))
