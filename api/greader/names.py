"""Translates between the protocol's names for streams, and blogs, groups and the filters of listings."""

import re
from dataclasses import replace

from aggregator.core.text import clean_line
from aggregator.core.words import fold_label
from aggregator.models import Blog, Reader
from aggregator.people.readers.subscriptions import subscribed_posts
from aggregator.queries.listings.filters import PostFilter
from aggregator.store.blogs.lookup import members_at
from api.greader.parameters import whole_number

FEED = "feed/"
FOLDER = "user/-/label/"
STATE = "user/-/state/com.google/"
READING_LIST = f"{STATE}reading-list"
STARRED = f"{STATE}starred"
READ = f"{STATE}read"
UNREAD = f"{STATE}unread"
KEPT_UNREAD = f"{STATE}kept-unread"

NOTHING = PostFilter(ids=())
START_OF_MARKUP = re.compile(r"<(?=[a-zA-Z/!?])|&(?=#|[a-zA-Z]{2})")
FULL_WIDTH = {"<": "\N{FULLWIDTH LESS-THAN SIGN}", "&": "\N{FULLWIDTH AMPERSAND}"}
FULL_WIDTH_SLASH = "\N{FULLWIDTH SOLIDUS}"


def as_text(plain: str) -> str:
    """Returns text that reads alike in the apps that take a title as HTML and in those that do not.

    As in FreshRSS, a sign that could begin a tag or an entity becomes its full-width twin.
    """
    return START_OF_MARKUP.sub(lambda sign: FULL_WIDTH[sign[0]], plain)


def feed_id(blog_id: int) -> str:
    return f"{FEED}{blog_id}"


def folder_name(group_name: str) -> str:
    return group_name.replace("/", FULL_WIDTH_SLASH)  # RSS Guard shows only what follows an id's last slash.


def folder_id(group_name: str) -> str:
    return FOLDER + folder_name(group_name)


def own(name: str) -> str:
    """Returns a name with `-` for the user, where an app gave the id from `user-info`."""
    return re.sub(r"^user/[^/]+/", "user/-/", name)


def blog_ids_of(name: str) -> list[int]:
    """Returns the members that a feed's name stands for. It holds a blog's id, or the address of its feed or site."""
    if not name.startswith(FEED):
        return []
    id_or_address = name.removeprefix(FEED)
    if blog_id := whole_number(id_or_address):
        return list(Blog.objects.public().filter(pk=blog_id).values_list("pk", flat=True))
    return [blog.pk for blog in members_at([id_or_address])]


def listing_of(name: str, reader: Reader) -> PostFilter:
    """Returns the listing that holds a stream's posts. An unknown stream is empty, as is that of a blog that has left.

    The streams of read and of unread posts are parts of the reading list, and the caller narrows them.
    """
    if name in (READING_LIST, READ, UNREAD, KEPT_UNREAD):
        return subscribed_posts(reader)
    if name == STARRED:
        return PostFilter(saved=True)
    if name.startswith(FOLDER):
        key = fold_label(clean_line(name.removeprefix(FOLDER).replace(FULL_WIDTH_SLASH, "/")))
        return replace(subscribed_posts(reader), group=(key,)) if key else NOTHING
    return PostFilter(blog=tuple(blog_ids_of(name)))
