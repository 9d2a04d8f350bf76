"""`blogwire up`, on its default settings but for the private network, reading a folder of captured feeds."""

import argparse
import json
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path

from benchmarks.farm import Farm, Maker, is_dead
from benchmarks.rig import Rig, heading, row
from tests.support.servers import eventually


def served_as_it_is(file: Path) -> Maker:
    return lambda posts, site: file.read_bytes()


def main(folder: Path, expected: dict[str, dict[str, int]], embedded: bool) -> bool:
    files = dict(zip((blog for blog in count() if not is_dead(blog)), sorted(folder.iterdir()), strict=False))
    special = {blog: served_as_it_is(file) for blog, file in files.items()}
    with Farm(max(files) + 1, special=special) as farm, Rig() as rig:
        blogwire = rig.blogwire(embedded=embedded, BLOGWIRE_THUMBNAILS="", BLOGWIRE_RATE_LIMIT="")
        (blogwire.folder / "farm.opml").write_bytes(farm.opml())
        started = time.monotonic()
        blogwire.start("up", "farm.opml")
        eventually(lambda: all(it["last_polled_at"] for it in blogwire.everything("blogs/?limit=100")), 300, 1)
        seconds, blogs = (
            time.monotonic() - started,
            {it["feed_url"]: it for it in blogwire.everything("blogs/?limit=100")},
        )
        results = Counter[bool]()
        for number, file in files.items():
            blog, wanted = blogs.pop(farm.url(number)), expected[file.name]["count"]
            stored = len(blogwire.everything(f"posts/?blog={blog['id']}&limit=100"))
            results[is_right := stored == wanted] += 1
            if not is_right or blog["last_error"]:
                print(f"{file.name}: {stored} posts of {wanted}. {blog['last_error'] or ''}")
        heading("Feeds with the expected count", "Others", "Dead domains", "Seconds")
        row(results[True], results[False], len(blogs), seconds)
        print("\nThe dead:", *{blog["last_error"] for blog in blogs.values()})
        return not results[False]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("expected", type=Path, help='JSON that gives each file\'s name a {"count": posts}')
    parser.add_argument("--production", action="store_true", help="on PostgreSQL and Redis")
    given = parser.parse_args()
    sys.exit(not main(given.folder, json.loads(given.expected.read_text()), not given.production))
