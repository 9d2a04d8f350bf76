"""A typed client for Blogwire's REST API."""

from blogwire_client.client import Client, Snapshot
from blogwire_client.documents import Blog, BlogFilter, Change, Post, PostFilter, Record
from blogwire_client.errors import BlogwireError, Expired, Refused, Unavailable

__all__ = [
    "Blog",
    "BlogFilter",
    "BlogwireError",
    "Change",
    "Client",
    "Expired",
    "Post",
    "PostFilter",
    "Record",
    "Refused",
    "Snapshot",
    "Unavailable",
]
