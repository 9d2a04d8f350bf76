"""Why a post is missing: from the blog's stored posts, and else from its feed as it is now."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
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
from aggregator.feeds.topic_filters import TopicFilter, TopicRules
from aggregator.intake.ingest.comparing import Comparison
from aggregator.intake.ingest.quota import IS_OVER, Quota
from aggregator.models import Blog, Post, Takedown
from aggregator.models.posts import is_later_copy
from aggregator.operations.moderation.feed_previews import read_now
from aggregator.queries.listings import front_page
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.listings.posts import list_posts
from aggregator.rules.identity.placement import BOTTOM, NEWS, NO_NEWS, PLACES_AT_TOP, TOP
from aggregator.store.mirror import is_mirror
from aggregator.store.posts import topic_filtering

State = Post.State
MOST_FOUND = 5
QUOTES = regex.compile(r"[\p{Quotation_Mark}\u02bc\u2032`\u00b4]")
GAPS = regex.compile(r"[\p{Dash}\s]+")


@dataclass(frozen=True)
class Answer:
    why: str  # empty for a post that is where its author would look for it
    post: Post | None = None
    original: Post | None = None  # that is shown, or hidden, in its place


def about_posts(blog: Blog, posts: Sequence[Post]) -> list[Answer]:
    originals = Post.objects.select_related("blog").only("title", "url", "visible", "blog__name")
    takedowns = Takedown.objects.filter(pk__in=[post.takedown_id for post in posts if post.takedown_id])
    taken_down = dict(takedowns.values_list("pk", "post"))
    by_id = originals.in_bulk({*(post.copy_of for post in posts), *taken_down.values()} - {None})
    answers = []
    for post in posts:
        original = by_id.get(post.copy_of or 0)
        if post.state == State.PUBLIC and (decided := by_id.get(taken_down.get(post.takedown_id or 0) or 0)):
            answers.append(Answer(f"{_why_not_public(blog, post)} See", post, decided))
        elif not post.visible:
            answers.append(Answer(_why_not_public(blog, post), post))
        elif original and original.visible:
            answers.append(
                Answer("Listings of several blogs show an article once, and show this one as", post, original)
            )
        else:
            answers.append(Answer(_why_listed_back(post), post))
    return answers


def explain(blog: Blog, typed: str) -> list[Answer]:
    """`typed` is the post's address, or some of its title."""
    try:
        address = comparable_url(typed_address(typed))
    except ValueError:
        address = ""
    some_title = _loosely(typed) or typed
    titles = blog.posts.order_by("-pk").values_list("pk", "title")
    by_title = islice((pk for pk, title in titles if some_title in _loosely(title)), MOST_FOUND)
    wanted = Q(pk__in=list(by_title)) | (Q(link_key=hash64(address)) if address else Q())
    if posts := list(blog.posts.filter(wanted).defer(*Post.TEXTS).order_by("-pk")[:MOST_FOUND]):
        return [_with_place(answer) for answer in about_posts(blog, posts)]
    if is_mirror():
        return [Answer("Upstream has not published such a post. Its admin can say why.")]
    found = read_now(blog, blog.feed_url)
    if isinstance(found, str):
        return [Answer(f"No such post is stored, and the blog's feed cannot be read just now. {found}")]
    entries = [
        entry
        for entry in found.parsed.feed.entries
        if some_title in _loosely(entry.title) or (entry.url and comparable_url(entry.url) == address)
    ]
    return [_about_entry(blog, found, entry) for entry in entries[:MOST_FOUND]] or [Answer(_why_not_in_feed(found))]


def _loosely(title: str) -> str:
    """Drops what differs between a title as it is printed and as it is typed: case, accents, quotes and dashes."""
    return GAPS.sub(" ", fold(QUOTES.sub("", title))).strip()


def _why_not_public(blog: Blog, post: Post) -> str:
    if post.state == State.PUBLIC and post.takedown_id:
        return "It is a copy of an article that an admin hid or erased."
    if post.state == State.PUBLIC and post.set_aside == Post.SetAside.STRAY:
        return "It came from another blog's feed, whose address was given by mistake. Restore it if it belongs here."
    if post.state == State.PUBLIC and post.set_aside == Post.SetAside.EXPIRED:
        return "It is older than the posts that this site keeps, and will be deleted once it has left its feed."
    if post.state == State.PUBLIC and post.kept_out_by:
        return TopicFilter(TopicRules.of(blog)).in_words(post.kept_out_by)
    if post.state == State.RETRACTED:
        return "Its blog's owner hid it."
    if post.state == State.PUBLIC:
        return "Its blog is hidden." if blog.status == Blog.Status.HIDDEN else "Its blog has yet to be approved."
    if post.state == State.HELD and blog.awaits_release:
        return "It came while its blog was held, and waits for you."
    if post.state == State.HELD:
        return "It is one of many in a language that this blog has never used, and waits for you."
    if post.state == State.HIDDEN:
        return "An admin hid it."
    if post.state == State.DELETED:
        return "Its author withdrew it: it left the feed and its page is gone, or it is now behind a password."
    return "An admin erased it."


def _why_not_kept(date: datetime | None) -> str:
    days = settings.KEEP_POSTS_DAYS
    is_too_old = days and date and date != BOTTOM and timezone.now() - date > timedelta(days=days)
    return f"It is older than the {days:,} days for which this site keeps posts." if is_too_old else ""


def _why_listed_back(post: Post) -> str:
    late = (post.found_at or post.listed_at) - post.listed_at
    if post.listed_at == BOTTOM:
        return "It had no date when its blog was first read, so it is listed last."
    if post.archived:
        return "It came from an archive, so it is listed at its own date."
    if late >= NEWS:
        return NO_NEWS
    if late >= TOP:
        return (
            f"It is listed further back: it came in a first import, or behind {PLACES_AT_TOP} newer posts of one poll."
        )
    return ""


def _with_place(answer: Answer) -> Answer:
    post = answer.post
    if not post or not post.visible or answer.original:
        return answer
    front = [it.pk for it in list_posts(PostFilter(), None, front_page.PLACES, None, content=False).items]
    newer = Post.objects.public().filter(~is_later_copy(Q()), listed_at__gt=post.listed_at)
    if post.pk in front:
        place = f"It is public, in place {front.index(post.pk) + 1} of the front page."
    elif Post.objects.filter(is_later_copy(Q()), pk=post.pk).exists():
        place = "It is public, but listings of several blogs show another blog's copy of the same article."
    elif newer[: front_page.PLACES].count() < front_page.PLACES:
        place = (
            f"It is public, but not on the front page, where a blog's posts of one day get {front_page.SHARE} places."
        )
    else:
        place = "It is public, and newer posts have taken the front page."
    filed = (
        f"Filters find it under the language “{post.language or 'none'}” and {len(post.categories) or 'no'} categories."
    )
    return Answer(" ".join(filter(None, (place, answer.why, filed))), post)


def _about_entry(blog: Blog, found: Comparison, entry: Entry) -> Answer:
    known = {item.entry.source_hash: post_id for post_id, item in found.plan.known.items()}
    if post := blog.posts.defer(*Post.TEXTS).filter(pk=known.get(entry.source_hash, 0)).first():
        why = "" if post.visible else _why_not_public(blog, post)
        named = "entry" if post.state == State.ERASED else f"“{entry.title}”"
        return Answer(f"The feed's {named} is taken for an edit of this post. {why}".strip(), post)
    if entry.is_locked:
        why = "It is behind a password."
    elif blog.status in Blog.UNPOLLED:
        why = f"The blog is {blog.status}, so it is not polled."
    elif blog.health.moved_to:
        why = "The feed redirects elsewhere, and nothing is stored until you decide about that."
    elif blog.status == Blog.Status.PENDING:
        why = "Only a preview of the blog is stored until it is approved."
    elif Quota(blog, timezone.now()).is_exceeded:
        why = IS_OVER
    else:
        why = _why_not_kept(entry.published_at) or f"No poll has seen it yet. {_what_a_poll_does(blog, found, entry)}"
    return Answer(f"“{entry.title}” is in the feed, but is not stored. {why}")


def _what_a_poll_does(blog: Blog, found: Comparison, entry: Entry) -> str:
    topic_filter = topic_filtering.filter_of(blog)
    subject = topic_filtering.subject_of(entry, found.parsed.texts[entry.source_hash].html)
    (broken_rule,) = run(topic_filtering.verdicts(topic_filter, {entry.source_hash: subject})).values()
    if broken_rule:
        return f"It will be kept out of view. {topic_filter.in_words(broken_rule)}"
    if blog.awaits_release or found.looks_taken_over(blog) or entry.source_hash in found.burst:
        return "It will be held, and wait for you."
    return "“Poll now” brings it in."


def _why_not_in_feed(found: Comparison) -> str:
    feed = found.parsed.feed
    why = f"No such post is stored, and it is not among the {len(feed.entries):,} entries that the feed lists now."
    if feed.cut_off:
        return f"{why} The feed ends in the middle, so it may lie beyond that."
    if feed.over_limit:
        return f"{why} The feed has {feed.over_limit:,} older ones, which are beyond what is read."
    return f"{why} The feed may be of one category, lag behind the site, or have dropped the post between two polls."
