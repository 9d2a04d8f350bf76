"""The sample blogs, what each has published so far, and what they have yet to say."""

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
class Post:
    number: int
    title: str
    html: str
    tags: list[str]
    at: datetime


@dataclass
class Blog:
    slug: str
    language: str
    name: str
    about: str
    tags: list[str]
    has_audio: bool = False
    posts: list[Post] = field(default_factory=list)


@dataclass(frozen=True)
class Draft:
    blog: Blog
    title: str
    text: str
    tag: str


class Samples:
    def __init__(self, now: datetime) -> None:
        """Each blog keeps its last post back."""
        self.blogs: dict[str, Blog] = {}
        self._paths: dict[str, str] = {}  # of posts, by title
        chance, past, kept_back, answers = random.Random(5), [], [], []
        for file in sorted(HERE.glob("blogs/*.toml")):
            for slug, about in _read(file).items():
                posts = about.pop("posts")
                blog = self.blogs[slug] = Blog(slug, file.stem, **about)
                *drafts, last = (Draft(blog, *post) for post in posts)
                past += [(HISTORY * chance.random() ** 1.5, draft) for draft in drafts]
                kept_back.append(last)
        for post in _read(HERE / "talk.toml")["posts"]:
            draft = Draft(self.blogs[post["blog"]], post["title"], post["text"], post["tag"])
            if "hours" in post:
                past.append((timedelta(hours=post["hours"]), draft))
            else:
                answers.append(draft)
        for age, draft in sorted(past, key=lambda it: it[0], reverse=True):
            self.publish(draft, now - age)
        chance.shuffle(kept_back)
        self.to_come = [draft for pair in zip_longest(answers, kept_back) for draft in pair if draft]

    def publish(self, draft: Draft, at: datetime) -> None:
        blog, number = draft.blog, len(draft.blog.posts) + 1
        html = LINK.sub(lambda link: f'<a href="{self._paths[link[2]]}">{link[1]}</a>', draft.text)
        html = html if html.startswith("<") else f"<p>{html}</p>"
        blog.posts.append(Post(number, draft.title, html, [*blog.tags, draft.tag], at))
        self._paths[draft.title] = f"/{blog.slug}/{number}.html"


def _read(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8"))
