"""The sample blogs, and what each has published so far."""

import random
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

HISTORY = timedelta(weeks=4)


@dataclass(frozen=True)
class Post:
    number: int
    title: str
    text: str
    tags: list[str]
    at: datetime


@dataclass
class Blog:
    slug: str
    language: str
    name: str
    about: str
    tags: list[str]
    drafts: list[tuple[str, str, str]]
    rerun: str  # goes before the title of a draft that has been published before
    posts: list[Post] = field(default_factory=list)

    def publish(self, at: datetime) -> None:
        laps, index = divmod(len(self.posts), len(self.drafts))
        title, text, tag = self.drafts[index]
        title = f"{self.rerun}: {title}" if laps else title
        self.posts.append(Post(len(self.posts) + 1, title, text, [*self.tags, tag], at))


def sample_blogs(now: datetime) -> list[Blog]:
    """In the order in which they take turns. Each has kept its last draft back."""
    chance, blogs = random.Random(5), list(_read())
    for blog in blogs:
        for age in sorted((chance.triangular(0, 1, 0) for _ in blog.drafts[1:]), reverse=True):
            blog.publish(now - HISTORY * age)
    chance.shuffle(blogs)
    return blogs


def _read() -> Iterator[Blog]:
    for file in sorted(Path(__file__).with_name("blogs").glob("*.toml")):
        blogs = tomllib.loads(file.read_text(encoding="utf-8"))
        rerun = blogs.pop("rerun")
        for slug, blog in blogs.items():
            yield Blog(slug, file.stem, blog["name"], blog["about"], blog["tags"], blog["posts"], rerun)
