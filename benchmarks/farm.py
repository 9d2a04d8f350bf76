"""A feed farm: each blog on a loopback address of its own, served by one process that does next to no work."""

import asyncio
import multiprocessing
import random
import resource
import time
from email.utils import formatdate
from functools import lru_cache
from typing import Any, Self

import uvloop

from tests.support.servers import eventually, free_port

SHOWN = 20  # posts in a feed
COMMON = [
    "the",
    "of",
    "and",
    "to",
    "a",
    "in",
    "that",
    "is",
    "was",
    "for",
    "it",
    "with",
    "as",
    "on",
    "we",
    "at",
    "by",
    "this",
    "from",
    "they",
    "but",
    "not",
    "have",
    "had",
    "were",
    "about",
]
SYLLABLES = [
    "an",
    "ba",
    "ce",
    "de",
    "er",
    "fo",
    "ing",
    "ka",
    "ly",
    "man",
    "ner",
    "on",
    "per",
    "ra",
    "sion",
    "ter",
    "un",
    "ver",
    "wa",
    "tion",
]
TAGS = ["travel", "cricket", "poetry", "technology", "politics", "food", "weekend", "notes", "family", "rain"]


def paragraphs(count: int) -> list[str]:
    """About 500 bytes each, from 20,000 words whose frequencies fall off as a language's do."""
    dice = random.Random(1)
    words = COMMON + ["".join(dice.choices(SYLLABLES, k=dice.randint(2, 4))) for _ in range(20_000)]
    drawn = dice.choices(words, [1 / (rank + 3) for rank in range(len(words))], k=count * 66)
    return [
        f'&lt;p&gt;{" ".join(part[:30])}, &lt;a href="/about"&gt;{part[30]}&lt;/a&gt; it’s'
        f" &lt;em&gt;{part[31]}&lt;/em&gt; {' '.join(part[32:])}.&lt;/p&gt;"
        for part in (drawn[start : start + 66] for start in range(0, len(drawn), 66))
    ]


class Farm:
    def __init__(self, blogs: int, posts: int = SHOWN) -> None:
        self.blogs, self.port, self.started, self.first_posts = blogs, free_port(), time.time(), posts
        self.posts = multiprocessing.RawArray("i", [posts] * blogs)  # how many each blog has published
        self.delay = multiprocessing.RawValue("d", 0)
        self.not_modified = multiprocessing.RawValue("i", 0)
        self._listening = multiprocessing.RawValue("b", 0)
        self._process = multiprocessing.get_context("fork").Process(target=lambda: uvloop.run(self._serve()))

    def __enter__(self) -> Self:
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 65536), hard))
        self._process.start()
        eventually(lambda: self._listening.value, 120)
        return self

    def __exit__(self, *error: object) -> None:
        self._process.kill()

    def host(self, blog: int) -> str:
        return f"127.1.{blog // 250}.{blog % 250 + 1}"

    def url(self, blog: int) -> str:
        return f"http://{self.host(blog)}:{self.port}/{blog}/feed"

    def opml(self) -> bytes:
        outlines = "\n".join(f'<outline text="Blog {n}" xmlUrl="{self.url(n)}"/>' for n in range(self.blogs))
        return f'<?xml version="1.0"?><opml version="2.0"><body>\n{outlines}\n</body></opml>'.encode()

    def publish_everywhere(self) -> None:
        for blog in range(self.blogs):
            self.posts[blog] += 1

    async def _serve(self) -> None:
        self._paragraphs = paragraphs(5000)
        self._item = lru_cache(50_000)(self._new_item)
        for blog in range(min(self.blogs, 1000)):  # so that the first client does not pay for them
            self._feed(blog)
        await asyncio.start_server(self._answer, [self.host(blog) for blog in range(self.blogs)], self.port)
        self._listening.value = 1
        await asyncio.Event().wait()

    async def _answer(self, reader: asyncio.StreamReader, writer: Any) -> None:
        try:
            request = await reader.readuntil(b"\r\n\r\n")
            _, blog, page = (*request.split(b" ")[1].split(b"/"), b"")[:3]
            status, body, etag = b"404 Not Found", b"", b'"none"'
            if page == b"feed":
                etag = b'"v%d"' % self.posts[int(blog)]
                status, body = (b"304 Not Modified", b"") if etag in request else (b"200 OK", self._feed(int(blog)))
                self.not_modified.value += not body
                await asyncio.sleep(self.delay.value)
            head = b"HTTP/1.1 %s\r\nETag: %s\r\nContent-Type: application/rss+xml\r\nConnection: close\r\n" % (
                status,
                etag,
            )
            writer.write(head + b"Content-Length: %d\r\n\r\n" % len(body) + body)
        except (OSError, asyncio.IncompleteReadError):
            pass
        writer.close()

    def _feed(self, blog: int) -> bytes:
        count, site = self.posts[blog], self.url(blog).removesuffix("feed")
        head = f'<?xml version="1.0"?><rss version="2.0"><channel><title>Blog {blog}</title><link>{site}</link>'
        items = (self._item(blog, number) for number in reversed(range(max(0, count - SHOWN), count)))
        return head.encode() + b"".join(items) + b"</channel></rss>"

    def _new_item(self, blog: int, number: int) -> bytes:
        dice, link = random.Random(blog * 10_000 + number), self.url(blog).replace("feed", str(number))
        age = max(0, self.first_posts - number) * 86400 + blog
        return (
            f"<item><title>Post {number} of blog {blog}</title><link>{link}</link><guid>{link}</guid>"
            f"<pubDate>{formatdate(self.started - age + number, usegmt=True)}</pubDate>"
            f"{''.join(f'<category>{tag}</category>' for tag in dice.sample(TAGS, 2))}"
            f"<description>{''.join(dice.choices(self._paragraphs, k=8))}</description></item>"
        ).encode()
