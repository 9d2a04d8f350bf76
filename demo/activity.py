"""Acts, through the API, as blogs that announce their posts and as visitors who click."""

import json
import random
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Activity:
    api: str
    token: str

    def has_stories(self) -> bool:
        return bool(self._results("stories/"))

    def refresh(self, feed_url: str) -> None:
        """Asks for a poll of a blog that has published, since no schedule polls often enough to watch."""
        for blog in self._results(f"blogs/?url={feed_url}"):
            self._as_staff("POST", f"blogs/{blog['id']}/refresh/")

    def click(self, times: int) -> None:
        posts = self._results("posts/?limit=30")
        if not posts:
            return
        random.shuffle(posts)
        weights = [1 / rank for rank in range(1, len(posts) + 1)]
        for post in random.choices(posts, weights, k=times):
            # A visitor counts once for each post, so each claims an address from the range kept for examples.
            visitor = {"User-Agent": "Demo visitor", "X-Forwarded-For": f"192.0.2.{random.randrange(256)}"}
            self._ask("GET", f"/go/{post['id']}/", visitor)

    def _results(self, path: str) -> list[dict[str, Any]]:
        return json.loads(self._as_staff("GET", path))["results"]

    def _as_staff(self, method: str, path: str) -> bytes:
        return self._ask(method, f"/api/v1/{path}", {"Authorization": f"Bearer {self.token}"})

    def _ask(self, method: str, path: str, headers: dict[str, str]) -> bytes:
        with closing(HTTPConnection(urlsplit(self.api).netloc, timeout=10)) as connection:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            if response.status >= 500:
                raise ConnectionError(f"{path} answered {response.status}")
            return response.read()
