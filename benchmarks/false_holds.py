"""Counts the real posts that would be held as spam if their blogs were polled at a given interval.

An archive in JSON Lines, which may be compressed with xz, is served from loopback as it stood at each poll.
"""

import argparse
import json
import lzma
import os
import tempfile
from collections import defaultdict
from contextlib import closing
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command

from benchmarks.rig import heading, row
from tests.support.sites import Site, item

POSTS_IN_A_FEED = 10  # or all the new posts, where those are more
INTERVAL_DAYS = {"A day": 1, "A month": 30, "A year": 365}


def replay(blogs: dict[str, list[dict[str, Any]]], days: int) -> tuple[int, int, int]:
    """Returns the numbers of polls, of stored posts and of held posts."""
    from aggregator.models import Blog, Post  # only once Django is set up
    from tests.support.blogs import Member

    polls = 0
    with closing(Site()) as site:
        for number, posts in enumerate(blogs.values()):
            blog = Member(site, f"/{number}")
            items: list[str] = []
            posts.sort(key=_date)
            for _, found in groupby(posts, lambda post: _date(post).toordinal() // days):
                new = [_as_item(post) for post in found]
                items = [*reversed(new), *items][: max(POSTS_IN_A_FEED, len(new))]
                blog.publish(*items)
                polls += 1
    counts = polls, Post.objects.count(), Post.objects.held().count()
    Blog.objects.all().delete()
    return counts


def _as_item(post: dict[str, Any]) -> str:
    return item(post["title"], post["url"], date=_date(post), text=post.get("content_html"))


def _date(post: dict[str, Any]) -> datetime:
    return datetime.fromisoformat(post["published_at"])


def main(archive: Path) -> None:
    blogs = defaultdict(list)
    open_archive = lzma.open if archive.suffix == ".xz" else open
    with open_archive(archive, "rb") as lines:
        for post in map(json.loads, lines):
            blogs[post["feed_url"]].append(post)
    call_command("migrate", verbosity=0)
    heading("Between polls", "Polls", "Posts", "Held")
    for name, days in INTERVAL_DAYS.items():
        row(name, *replay(blogs, days))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        os.environ.update(
            DJANGO_SETTINGS_MODULE="backend.settings", BLOGWIRE_DATA_DIR=folder, BLOGWIRE_PRIVATE_NETWORKS="127.0.0.0/8"
        )
        django.setup()
        main(parser.parse_args().archive)
