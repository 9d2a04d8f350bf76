"""Replays an archive up to the end of each week, the busiest first, and prints the first ten stories to be read."""

import argparse
import json
import lzma
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from aggregator.feeds.html.sanitising import sanitise_again
from aggregator.rules.learning import pages
from aggregator.rules.learning.rows import TOLD_CHARACTERS, Told
from aggregator.rules.learning.stories import find_stories
from aggregator.rules.terms.search_text import Written, read_fields

STORIES = 10


def told(number: int, post: dict[str, str], blog: int) -> Told:
    (html,) = sanitise_again([post["content_html"]])
    fields = read_fields(Written(post["title"], "", [], html, "en").words()[:TOLD_CHARACTERS])
    own, links = pages.keys_of_each({number: (post["url"], "", html)})[number]
    day = datetime.fromisoformat(post["published_at"]).timestamp() / 86400
    return Told(number, blog, day, "en", fields.title, fields.text, own, sorted(links))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="JSON Lines in English, compressed with xz")
    options = parser.parse_args()
    with lzma.open(options.archive, "rt", encoding="utf-8") as lines:
        posts = [json.loads(line) for line in lines]
    blogs = sorted({post["feed_url"] for post in posts})
    rows = sorted((told(n, it, blogs.index(it["feed_url"])) for n, it in enumerate(posts)), key=lambda it: it.day)
    weeks = defaultdict(list)
    for row in rows:
        weeks[row.day // 7].append(row)
    blog_of, shown = {row.id: row.blog for row in rows}, list[set[int]]()
    for replayed, week in enumerate(sorted(weeks.values(), key=lambda week: -len({row.blog for row in week})), 1):
        stories = [it for it in find_stories(rows[: rows.index(week[-1]) + 1]) if {row.id for row in week} & set(it)]
        for story in sorted(stories, key=lambda it: (-len({blog_of[n] for n in it}), -len(it))):
            if len(shown) < STORIES and not any(earlier & set(story) for earlier in shown):
                shown.append(set(story))
                print(f"Week {replayed}, of {len(week)} posts, to {posts[week[-1].id]['published_at'][:10]}")
                print(*(f"  {posts[n]['title']} (blog {blog_of[n]})" for n in story), sep="\n")
        if len(shown) == STORIES:
            break


if __name__ == "__main__":
    main()
