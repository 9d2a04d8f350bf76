"""Times suggestions, completions and partial matches on a made-up site of 1,000,000 posts, on both stacks."""

import argparse
import random
import time
from collections.abc import Callable
from statistics import median, quantiles
from urllib.parse import urlencode

from benchmarks.made_up_words import in_sinhala, word_of_rank
from benchmarks.rig import Rig, database_of, heading, row, sql
from tests.support.instances import Instance

ROUNDS = 60
FILL = "from benchmarks.made_up_site import fill; fill({posts})"
PAGE = "query ($q: String) {{ posts(q: $q) {{ edges {{ node {{ title }} }} {} }} }}"

dice = random.Random(1)


def word(least_rank: int, most_rank: int) -> str:
    """Returns a word whose rank lies between these, with each order of magnitude as likely as the next."""
    return word_of_rank(int(least_rank * (most_rank / least_rank) ** dice.random()))


def slipped(text: str) -> str:
    place = dice.randrange(1, len(text) - 1)
    return text[:place] + text[place + 1] + text[place] + text[place + 2 :] + "q"[: text[place] == text[place + 1]]


MISTAKES: dict[str, Callable[[], str]] = {
    "a slip in a common word": lambda: slipped(word(30, 1000) + "x"),
    "a slip in a rare word": lambda: slipped(word(10_000, 500_000)),
    "a slip in a Sinhala word": lambda: in_sinhala(slipped(word(1000, 100_000))),
    "two words run together": lambda: word(100, 10_000) + word(100, 10_000),
    "three words, one with a slip": lambda: f"{word(1, 100)} {word(100, 5000)} {slipped(word(1000, 100_000))}",
    "three words, each with a slip": lambda: " ".join(slipped(word(1000, 100_000)) for _ in range(3)),
}
BEGINNINGS: dict[str, Callable[[], str]] = {
    "one letter": lambda: word(1, 100_000)[:1],
    "three letters": lambda: word(1, 100_000)[:3],
    "six letters": lambda: word(10_000, 500_000)[:6],
    "a word, and two letters": lambda: f"{word(1, 100_000)} {word(1, 100_000)[:2]}",
}
QUESTIONS: dict[str, Callable[[], str]] = {
    "two rare words": lambda: f"{word(1000, 100_000)} {word(1000, 100_000)}",
    "four common words and two rare": lambda: " ".join(
        [*(word(1, 100) for _ in range(4)), word(300, 9000), word(300, 9000)]
    ),
}


def milliseconds(site: Instance, token: str, path: str, body: object = None) -> float:
    started = time.perf_counter()
    answer = site.call(path, body, token=token)
    assert answer.status == 200, answer.body
    assert "errors" not in answer.json(), answer.body
    return (time.perf_counter() - started) * 1000


def report(name: str, times: list[float]) -> None:
    row(name, median(times), quantiles(times, n=10)[-1])


def measure(site: Instance, stack: str) -> None:
    token = site.call("readers/", {}).json()["token"]  # A reader is never served from the cache.

    def page(query: str, more: str) -> float:
        return milliseconds(site, token, "/graphql/", {"query": PAGE.format(more), "variables": {"q": query}})

    def added_by_suggestion(query: str) -> float:
        page(query, "")  # The first of the two would otherwise pay for reading from the disk.
        return page(query, "suggestion") - page(query, "")

    heading(f"{stack}, ms", "Median", "90th percentile")
    for name, make in MISTAKES.items():
        report(f"`suggestion` adds: {name}", [added_by_suggestion(make()) for _ in range(ROUNDS)])
    for name, make in BEGINNINGS.items():
        paths = [f"suggestions/?{urlencode({'q': make()})}" for _ in range(ROUNDS)]
        report(f"`suggestions/`: {name}", [milliseconds(site, token, path) for path in paths])
    for name, make in QUESTIONS.items():
        paths = [f"posts/?{urlencode({'q': make(), 'sort': 'relevance', 'include': 'count'})}" for _ in range(ROUNDS)]
        report(f"By relevance, with a count: {name}", [milliseconds(site, token, path) for path in paths])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=1_000_000)
    options = parser.parse_args()
    with Rig() as rig:
        for stack, embedded in (("SQLite", True), ("PostgreSQL", False)):
            site = rig.blogwire(embedded=embedded)
            site.run("migrate")
            has_failed = site.start("shell", "-v0", "-c", FILL.format(posts=options.posts)).wait()
            print(site.log.read_text())
            assert not has_failed
            if not embedded:
                sql(database_of(site), "VACUUM ANALYZE")
            site.start("web")
            measure(site, stack)
