"""Pages that every new install has, with the same guid, link and words. Only their dates tell them apart."""

import re

from aggregator.core.words import words
from aggregator.rules.identity.traits import Traits

# What blogging software and its themes put on every new site, by title or by slug.
STOCK_NAMES = {
    *("hello world", "hello", "welcome", "welcome to jekyll", "first post", "my first post", "second post"),
    *("third post", "first blog post", "the journey begins", "coming soon", "test", "test post", "sample page"),
    *("about", "about me", "about us", "contact", "home", "archive", "archives", "search", "privacy policy"),
    *("markdown syntax guide", "markdown style guide", "using mdx"),
}
FIRST_OF_WORDPRESS = re.compile(r"/\?p=1\Z")  # its guid, in whatever language it is written


def is_stock(post: Traits) -> bool:
    names = {post.title, " ".join(words(post.slug))}
    return bool(names & STOCK_NAMES or FIRST_OF_WORDPRESS.search(post.guid))
