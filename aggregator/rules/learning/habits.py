"""Tells what is news in a post from what its blog, or every blog, always has."""

from collections import Counter, defaultdict
from typing import NamedTuple

from aggregator.rules.learning.rows import StoryCandidate

CLOSE_DAYS = 7  # Posts that are further apart than this are not about the same news.
MAX_LINK_USES = 500  # A page that so many posts link to is no news.

# A word names a series if a quarter of a blog's titles hold it, but that takes at least 5 titles and at most 20.
SERIES_SHARE = 1 / 4
MIN_SERIES_TITLES = 5
MAX_SERIES_TITLES = 20

# A link is a blog's habit if half of the blog's posts have it, but that takes at least 3 posts and at most 8.
HABIT_SHARE = 1 / 2
MIN_HABIT_POSTS = 3
MAX_HABIT_POSTS = 8

MIN_OLD_USES = 2  # A page that fewer posts linked to long before is still news.


class LinkUse(NamedTuple):
    blog: int
    day: float


class Habits:
    """Counts the title words and the links of every post that is added, and then answers for any of those posts."""

    def __init__(self) -> None:
        self.posts_by_blog: Counter[int] = Counter()
        self.titles_by_blog_and_word: Counter[tuple[int, str]] = Counter()
        self.uses_by_link: dict[int, list[LinkUse]] = defaultdict(list)

    def add(self, post: StoryCandidate) -> None:
        self.posts_by_blog[post.blog] += 1
        self.titles_by_blog_and_word.update((post.blog, word) for word in set(post.title.split()))
        use = LinkUse(post.blog, post.day)
        for link in post.links:
            uses = self.uses_by_link[link]
            if len(uses) < MAX_LINK_USES:
                uses.append(use)

    def newsworthy_words(self, text: str, blog: int) -> list[str]:
        """Returns the words of a text, without numbers and the words of the blog's series, such as "weekly notes".

        Those would tie posts together by the calendar.
        """
        series_titles = max(MIN_SERIES_TITLES, min(self.posts_by_blog[blog] * SERIES_SHARE, MAX_SERIES_TITLES))
        titles_with = self.titles_by_blog_and_word
        return [word for word in text.split() if not word.isdigit() and titles_with[blog, word] < series_titles]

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
