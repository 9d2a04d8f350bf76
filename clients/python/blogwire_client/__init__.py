"""Provides a typed client for Blogwire's REST API."""

from blogwire_client.client import Client, Snapshot
from blogwire_client.documents import Blog, BlogFilter, Change, Post, PostFilter, ReadMark, Record, SavedList
from blogwire_client.errors import BlogwireError, Expired, Refused, Stale, Unavailable
from blogwire_client.reader import Picks, Reader

__all__ = [
    "Blog",
    "BlogFilter",
    "BlogwireError",
    "Change",
    "Client",
    "Expired",
    "Picks",
    "Post",
    "PostFilter",
    "ReadMark",
    "Reader",
    "Record",
    "Refused",
    "SavedList",
    "Snapshot",
    "Stale",
    "Unavailable",
]
