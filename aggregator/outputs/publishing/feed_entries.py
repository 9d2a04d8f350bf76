"""Works out what an entry in one of our feeds says about its post, whatever the feed's format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from html import escape
from typing import Any

from django.db.models import QuerySet

from aggregator.feeds.html.excerpts import is_same_page
from aggregator.feeds.html.text import plain_text
from aggregator.feeds.html.tokens import TAG, parse_attributes
from aggregator.models import Blog, Post
from aggregator.outputs.publishing.pictures import picture_above_text
from aggregator.queries.listings.public_fields import POST_FIELDS, click_url, with_columns
from aggregator.rules import entry_additions
from aggregator.rules.identity.placement import LISTED_LAST
from aggregator.store.posts import entry_ids


@dataclass(frozen=True)
class FeedEntry:
    """What every entry has. One that stands for a post also gets that post's tags, attachments and so on."""

    id: str
    title: str
    link: str
    html: str
    author: str
    published_at: datetime
    updated_at: datetime
    post: Post | None = None


def load_for_feed(posts: QuerySet[Post]) -> QuerySet[Post]:
    """Returns the queryset limited to the columns that a feed or a static page needs, apart from the posts' content."""
    blog_columns = (*Blog.FEED_COLUMNS, "excerpt_only")
    return with_columns(posts, POST_FIELDS, *(f"blog__{column}" for column in blog_columns))


def of_posts(posts: Sequence[Post], origin: str = "") -> list[FeedEntry]:
    """Returns an entry for each post. The posts come from `load_for_feed`, with their content."""
    return [
        FeedEntry(
            id=entry_id,
            title=post.title,
            link=link_of(post, origin),
            html=html_of(post),
            author=author_of(post),
            published_at=published_date(post),
            updated_at=updated_date(post),
            post=post,
        )
        for entry_id, post in _by_entry_id(posts).items()
    ]


def _by_entry_id(posts: Sequence[Post]) -> dict[str, Post]:
    """Returns the posts in order, each under an entry id that is unique in the feed."""
    entries: dict[str, Post] = {}
    for post in posts:
        entry_id = entry_ids.entry_id(post)
        if entry_id in entries:  # Copies of an article may share an id, and a feed of chosen posts may hold both.
            entry_id = entry_ids.made_up(post)
        entries[entry_id] = post
    return entries


def link_of(post: Post, origin: str = "") -> str:
    """Returns the address to link to. A post with none links through the API at `origin`, or else to its blog."""
    if post.url:
        return post.url
    return click_url(post, origin) if origin else post.blog.home_url


def author_of(post: Post) -> str:
    return entry_additions.byline(post.author, post.blog.name)


def html_of(post: Post) -> str:
    """Returns the post's text, after its picture if the text lacks that. A summary ends with a link to the rest."""
    html = post.content_html or escape(post.excerpt)
    if picture_url := picture_above_text(post):
        html = entry_additions.picture_paragraph(picture_url) + html
    if post.url and is_partial(post) and not _ends_with_link_to(post.url, html):
        html += entry_additions.link_to_the_rest(post.url)
    return html


def is_partial(post: Post) -> bool:
    """Returns whether the blog has more of the post than we show."""
    is_left_out = bool(post.excerpt) and not post.content_html  # A page that is too large drops its longest texts.
    return bool(post.is_summary) or post.blog.excerpt_only or is_left_out


def _ends_with_link_to(url: str, html: str) -> bool:
    """Returns whether the text's last words are a link to this page, as in a blog's own "Continue reading"."""
    link = TAG.match(html, max(html.rfind("<a "), 0))
    if not link or link["name"] != "a":
        return False
    words, _, after = html[link.end() :].partition("</a>")
    if not plain_text(words) or any(character.isalnum() for character in plain_text(after)):
        return False
    return is_same_page(parse_attributes(link["rest"]).get("href", "").partition("#")[0], url)


def source_of(post: Post) -> dict[str, str]:
    """Returns the title, feed address and home page of the post's blog, leaving out any that is empty."""
    source = {"title": post.blog.name, "feed_url": post.blog.public_feed_url, "home_page_url": post.blog.url}
    return {name: value for name, value in source.items() if value}


def published_date(post: Post) -> datetime:
    """Returns the date that the post's blog gave it, unless that was still to come when we found the post.

    Such a date would keep the post at the top of a feed reader. Its place in our own listing is used instead.
    """
    found_at = post.found_at or post.listed_at
    if post.published_at and post.published_at <= found_at:
        return post.published_at
    return found_at if post.listed_at == LISTED_LAST else post.listed_at


def updated_date(post: Post) -> datetime:
    """Returns when the post's author last edited it, or else when it was published.

    Storing a post for the first time is not an edit, or feed readers that go by this date would show a whole archive
    as news.
    """
    if post.updated_at == post.found_at:
        return published_date(post)
    return post.updated_at


def attachment_fields(attachment: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """Returns an attachment's non-empty fields under a format's own names. `names` maps our names to those."""
    return {their_name: attachment[our_name] for our_name, their_name in names.items() if attachment[our_name]}
