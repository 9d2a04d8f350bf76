"""Answers an admin who asks why a post is missing.

The post is looked for among the blog's stored posts first. If it is not there, the blog's feed is fetched and searched.
"""

from dataclasses import dataclass
from itertools import islice

import regex
from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from aggregator.core.addresses import comparable_url
from aggregator.core.hashing import hash64
from aggregator.core.steps import run
from aggregator.core.urls import typed_address
from aggregator.core.words import fold
from aggregator.feeds.entries import Entry
from aggregator.feeds.results import Feed
from aggregator.intake.ingest.comparing import Comparison
from aggregator.intake.ingest.new_posts import is_past_retention
from aggregator.intake.ingest.quota import OVER_QUOTA, Quota
from aggregator.models import Blog, Post
from aggregator.operations.moderation.explanations import Explanation, explain_posts, why_not_public, with_whereabouts
from aggregator.operations.moderation.feed_previews import FeedUnreadable, compare_with_feed, post_ids_by_entry
from aggregator.rules.identity.placement import LISTED_LAST
from aggregator.store.mirror import is_mirror
from aggregator.store.posts import topic_filtering

MAX_MATCHES = 5
QUOTES = regex.compile(r"[\p{Quotation_Mark}\u02bc\u2032`\u00b4]")
DASHES_AND_SPACES = regex.compile(r"[\p{Dash}\s]+")


@dataclass(frozen=True)
class SoughtPost:
    """Holds what the admin typed, read both as an address and as part of a title."""

    address: str  # This is empty if the text cannot be an address.
    title_part: str

    @classmethod
    def from_text(cls, typed: str) -> "SoughtPost":
        try:
            address = comparable_url(typed_address(typed))
        except ValueError:
            address = ""
        return cls(address, _normalise_title(typed) or typed)

    def matches_title(self, title: str) -> bool:
        return self.title_part in _normalise_title(title)

    def matches_entry(self, entry: Entry) -> bool:
        if self.matches_title(entry.title):
            return True
        return bool(entry.url) and comparable_url(entry.url) == self.address


def explain_missing(blog: Blog, typed: str) -> list[Explanation]:
    """Explains what became of each post whose address, or part of whose title, was typed."""
    sought = SoughtPost.from_text(typed)
    if posts := _find_stored(blog, sought):
        return [with_whereabouts(explanation) for explanation in explain_posts(blog, posts)]
    if is_mirror():
        return [Explanation("Upstream has not published such a post. Its admin can say why.")]

    try:
        comparison = compare_with_feed(blog, blog.feed_url)
    except FeedUnreadable as error:
        return [Explanation(f"No such post is stored, and the blog's feed cannot be read just now. {error}")]
    entries = [entry for entry in comparison.parsed.feed.entries if sought.matches_entry(entry)]
    if not entries:
        return [Explanation(_why_not_in_feed(comparison.parsed.feed))]
    return [_explain_entry(blog, comparison, entry) for entry in entries[:MAX_MATCHES]]


def _normalise_title(title: str) -> str:
    """Drops what differs between a title as it is printed and as it is typed: case, accents, quotes and dashes."""
    folded = fold(QUOTES.sub("", title))
    return DASHES_AND_SPACES.sub(" ", folded).strip()


def _find_stored(blog: Blog, sought: SoughtPost) -> list[Post]:
    newest_first = blog.posts.order_by("-pk")
    ids_by_title = (pk for pk, title in newest_first.values_list("pk", "title") if sought.matches_title(title))
    matches = Q(pk__in=list(islice(ids_by_title, MAX_MATCHES)))
    if sought.address:
        matches |= Q(link_key=hash64(sought.address))
    return list(newest_first.filter(matches).defer(*Post.TEXTS)[:MAX_MATCHES])


def _why_not_in_feed(feed: Feed) -> str:
    why = f"No such post is stored, and it is not among the {len(feed.entries):,} entries that the feed lists now."
    if feed.cut_off:
        return f"{why} The feed ends in the middle, so it may lie beyond that."
    if feed.over_limit:
        return f"{why} The feed has {feed.over_limit:,} older ones, which are beyond what is read."
    return f"{why} The feed may be of one category, lag behind the site, or have dropped the post between two polls."


def _explain_entry(blog: Blog, comparison: Comparison, entry: Entry) -> Explanation:
    """Explains an entry that is in the feed, although no stored post has the address or title that was typed."""
    post_id = post_ids_by_entry(comparison).get(entry.source_hash)
    post = blog.posts.defer(*Post.TEXTS).filter(pk=post_id).first() if post_id else None
    if post is None:
        why = _why_not_stored(blog, comparison, entry)
        return Explanation(f"“{entry.title}” is in the feed, but is not stored. {why}")
    # An erased post's title must not be shown again.
    name = "entry" if post.state == Post.State.ERASED else f"“{entry.title}”"
    why = f"The feed's {name} is taken for an edit of this post."
    if not post.visible:
        why = f"{why} {why_not_public(blog, post)}"
    return Explanation(why, post)


def _why_not_stored(blog: Blog, comparison: Comparison, entry: Entry) -> str:
    if entry.is_locked:
        return "It is behind a password."
    if blog.status in Blog.UNPOLLED:
        return f"The blog is {blog.status}, so it is not polled."
    if blog.health.moved_to:
        return "The feed seems to have moved, and nothing is stored until you decide about that."
    if blog.status == Blog.Status.PENDING:
        return "Only a preview of the blog is stored until it is approved."
    if Quota(blog, timezone.now()).is_exceeded:
        return OVER_QUOTA
    if _is_too_old_to_keep(entry):
        return f"It is older than the {settings.KEEP_POSTS_DAYS:,} days for which this site keeps posts."
    return f"No poll has seen it yet. {_what_a_poll_will_do(blog, comparison, entry)}"


def _is_too_old_to_keep(entry: Entry) -> bool:
    if entry.published_at is None or entry.published_at == LISTED_LAST:
        return False
    return is_past_retention(timezone.now() - entry.published_at)


def _what_a_poll_will_do(blog: Blog, comparison: Comparison, entry: Entry) -> str:
    topic_filter = topic_filtering.filter_of(blog)
    subject = topic_filtering.subject_of(entry, comparison.parsed.texts[entry.source_hash].html)
    verdicts = run(topic_filtering.verdicts(topic_filter, {entry.source_hash: subject}))
    if broken_rule := verdicts[entry.source_hash]:
        return f"It will be kept out of view. {topic_filter.in_words(broken_rule)}"
    if blog.awaits_release or comparison.looks_taken_over(blog) or entry.source_hash in comparison.holds:
        return "It will be held, and wait for you."
    return "“Poll now” brings it in."
