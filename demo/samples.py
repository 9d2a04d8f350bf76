"""Loads the sample blogs, with the posts that they have published and the drafts that they will publish."""

import random
import re
import tomllib
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import zip_longest
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
HISTORY = timedelta(weeks=10)
LINK = re.compile(r"\[([^\]]+)\]\(([^)]+)\)")


@dataclass(frozen=True)
class SamplePost:
    number: int
    title: str
    html: str
    tags: list[str]
    at: datetime


@dataclass
class SampleBlog:
    slug: str
    language: str
    name: str
    about: str
    tags: list[str]
    has_audio: bool = False
    posts: list[SamplePost] = field(default_factory=list)


@dataclass(frozen=True)
class Draft:
    blog: SampleBlog
    title: str
    text: str
    tag: str


class Samples:
    def __init__(self, now: datetime) -> None:
        """Publishes the blogs' history. Each blog's last post is kept back, in `to_come`."""
        self.blogs: dict[str, SampleBlog] = {}
        self._paths: dict[str, str] = {}  # of posts, by title
        rng = random.Random(5)
        past = []  # pairs of an age and a draft
        kept_back = []
        answers = []
        for file in sorted(HERE.glob("blogs/*.toml")):
            for slug, about in _read(file).items():
                posts = about.pop("posts")
                blog = SampleBlog(slug, file.stem, **about)
                self.blogs[slug] = blog
                *drafts, last = (Draft(blog, *post) for post in posts)
                past += [(HISTORY * rng.random() ** 1.5, draft) for draft in drafts]
                kept_back.append(last)
        for post in _read(HERE / "talk.toml")["posts"]:
            draft = Draft(self.blogs[post["blog"]], post["title"], post["text"], post["tag"])
            if "hours" in post:
                past.append((timedelta(hours=post["hours"]), draft))
            else:
                answers.append(draft)
        for age, draft in sorted(past, key=lambda pair: pair[0], reverse=True):
            self.publish(draft, now - age)
        rng.shuffle(kept_back)
        self.to_come = [draft for pair in zip_longest(answers, kept_back) for draft in pair if draft]

    def publish(self, draft: Draft, at: datetime) -> None:
        blog = draft.blog
        number = len(blog.posts) + 1
        html = LINK.sub(lambda link: f'<a href="{self._paths[link[2]]}">{link[1]}</a>', draft.text)
        if not html.startswith("<"):
            html = f"<p>{html}</p>"
        blog.posts.append(SamplePost(number, draft.title, html, [*blog.tags, draft.tag], at))
        self._paths[draft.title] = f"/{blog.slug}/{number}.html"


def _read(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8"))
