"""Compares the digests' choices among an archive's posts with each week's newest posts."""

import argparse
import statistics
from collections import Counter, defaultdict
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from benchmarks.rig import Rig, heading, row

PLACES = 10
RARELY = 12  # A blog with at most this many posts in a calendar year is counted as quiet in it.


def compare_choices(rig: Rig, archive: Path) -> None:
    """No worker runs, so no blog is contacted, and there are no clicks, mentions or stories."""
    blogwire = rig.blogwire(embedded=True, BLOGWIRE_THUMBNAILS="off")
    blogwire.run("load", "--add", str(archive.resolve()))
    blogwire.start("web")
    posts = sorted(blogwire.everything("posts/?limit=100"), key=lambda post: post["listed_at"], reverse=True)
    posts_by_week = defaultdict(list)
    for post in posts:
        day = date.fromisoformat(post["listed_at"][:10])
        posts_by_week[str(day - timedelta(days=day.weekday()))].append(post)
    chosen = {}
    for digest in blogwire.everything("digest/"):
        chosen[digest["date"]] = [item["post"] for item in digest["items"]]

    crowded = {week: found for week, found in posts_by_week.items() if len(found) > PLACES and week in chosen}
    print(f"{len(chosen)} weekly digests, of which {len(crowded)} had more than {PLACES} posts to choose from")
    yearly_counts = Counter(map(_blog_and_year, posts))
    heading("In those weeks", "Blogs with a place, %", "Quiet blogs with a place, %", "Most places of a blog", "Posts")
    _print_shares("The digest", chosen, crowded, yearly_counts)
    _print_shares("The newest ten", {week: found[:PLACES] for week, found in crowded.items()}, crowded, yearly_counts)


def _blog_and_year(post: Any) -> tuple[int, str]:
    return post["blog"]["id"], post["listed_at"][:4]


def _print_shares(name: str, chosen: dict[str, Any], crowded: dict[str, Any], yearly_counts: Counter[Any]) -> None:
    had_a_place = []
    quiet_had_a_place = []
    most_places = 0
    for week, posts in crowded.items():
        places = Counter(post["blog"]["id"] for post in chosen[week])
        quiet_blogs = {post["blog"]["id"] for post in posts if yearly_counts[_blog_and_year(post)] <= RARELY}
        had_a_place += [blog in places for blog in {post["blog"]["id"] for post in posts}]
        quiet_had_a_place += [blog in places for blog in quiet_blogs]
        most_places = max(most_places, *places.values())
    size = statistics.fmean(len(chosen[week]) for week in crowded)
    row(name, 100 * statistics.fmean(had_a_place), 100 * statistics.fmean(quiet_had_a_place), most_places, size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="a file that `blogwire load` reads")
    archive = parser.parse_args().archive
    with Rig() as rig:
        compare_choices(rig, archive)


if __name__ == "__main__":
    main()
