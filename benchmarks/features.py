"""Times every kind of read, uncached and over HTTP, on made-up sites of several sizes, on both stacks."""

import argparse
import re
import time
from collections import defaultdict
from statistics import median
from typing import NamedTuple
from urllib.parse import quote

from benchmarks.feature_inputs import Inputs
from benchmarks.feature_requests import ALL_REQUESTS, READ_TARGET, SEARCH_TARGET, Requests
from benchmarks.first_sync import STATE, Account, new_app
from benchmarks.rig import STACKS, Rig, heading, row
from tests.support.instances import Answer, Instance

ROUNDS = 5
MAX_GROWTH = 2  # A request may take this many times as long on the largest site as on the one before.
MARKED_POSTS = 60_000
INPUT_NAME = re.compile(r"\{(\w+)\}")
SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
client = Client()
client.force_login(User.objects.get_or_create(username="admin", is_staff=True, is_superuser=True)[0])
print(client.cookies["sessionid"].value)
"""
PICK_UP_TO_THE_LIMITS = """
from aggregator.models import Pick, Reader
from aggregator.people.readers import picks
reader = Reader.objects.latest("pk")
picks.add_many(reader, Pick.Kind.SAVED, range(1, {posts}, {posts} // 5000))
picks.add_many(reader, Pick.Kind.FOLLOWING, range(5, 10_001, 5))
picks.add_many(reader, Pick.Kind.MUTED, range(9, 10_000, 10))
"""


class Request(NamedTuple):
    interface: str
    caller: str
    text: str
    target: int  # ms


class Reader(NamedTuple):
    token: str
    app: Account


Times = dict[Request, float]  # Each is a median, in ms.


class Callers:
    """Makes the readers and the member of staff for whom a site is timed. No request of theirs is ever cached."""

    def __init__(self, site: Instance, posts: int) -> None:
        self.site = site
        self.session = self._run(SIGN_IN).strip()
        self.readers = {"a reader at every limit": Reader(*new_app(site))}
        self._run(PICK_UP_TO_THE_LIMITS.format(posts=posts))
        saved_list = {"name": "Some blogs", "filter": {"blog": list(range(20, 10_001, 20))}}
        self.list_id = site.call("lists/", saved_list, token=self.readers["a reader at every limit"].token).json()["id"]
        self.readers["a new reader"] = Reader(*new_app(site))
        self.readers["a reader of many years"] = Reader(*new_app(site))
        self._read_for_years(self.readers["a reader of many years"].app, posts)

    def _run(self, script: str) -> str:
        return self.site.run("shell", "--no-imports", "-c", script).stdout

    def _read_for_years(self, app: Account, posts: int) -> None:
        """Marks one in three of the newest posts read, by id, and stars 5,000."""
        marked = {"starred": range(1, posts, posts // 5000), "read": range(max(1, posts - 3 * MARKED_POSTS), posts, 3)}
        for state, ids in marked.items():
            for start in range(0, len(ids), 1000):
                form = [("a", STATE + state), *(("i", str(post_id)) for post_id in ids[start : start + 1000])]
                assert app.request("reader/api/0/edit-tag", form) == b"OK"

    def call(self, request: Request, text: str) -> Answer:
        path = quote(text, safe="/?&=,*")
        match request.interface:
            case "REST":
                return self.site.call(path, token=self.readers[request.caller].token)
            case "GraphQL":
                answer = self.site.call(
                    "/graphql/", {"query": f"{{ {text} }}"}, token=self.readers[request.caller].token
                )
                assert "errors" not in answer.json(), answer.body
                return answer
            case "Google Reader":
                signed_in = {"Authorization": f"GoogleLogin auth={self.readers[request.caller].app.token}"}
                return self.site.call(f"/reader/api/0/{path}", headers=signed_in)
            case "Admin":
                return self.site.call(path, headers={"Cookie": f"sessionid={self.session}"})
        return self.site.call(path, headers={"Authorization": "Any"})


def requests_in(group: Requests) -> list[Request]:
    reads = [Request(group.interface, group.caller, text, READ_TARGET) for text in group.reads]
    return reads + [Request(group.interface, group.caller, text, SEARCH_TARGET) for text in group.searches]


def measure(site: Instance, posts: int, seed: int) -> Times:
    site.start("web")
    callers = Callers(site, posts)
    generation, _, head = site.call("changes/").json()["cursor"].partition("-")
    inputs = Inputs(seed, posts, list=callers.list_id, cursor=f"{generation}-{int(head) - 1000}")
    times = defaultdict(list)
    for request in (request for group in ALL_REQUESTS for request in requests_in(group)):
        for _ in range(ROUNDS):
            text = INPUT_NAME.sub(lambda name: str(inputs[name[1]]), request.text)
            started = time.perf_counter()
            answer = callers.call(request, text)
            times[request].append(1000 * (time.perf_counter() - started))
            assert answer.status in (200, 503), (text, answer.body)  # A request that meets its deadline gets 503.
    site.kill()
    return {request: median(taken) for request, taken in times.items()}


def report(stack: str, times_by_size: dict[int, Times]) -> None:
    """Prints every time, and then how many requests meet their targets."""
    sizes = [f"{posts:,} posts" for posts in times_by_size]
    *smaller, largest = times_by_size.values()
    heading(f"{stack}, ms", "Caller", "Request", *sizes, "Target")
    for request in largest:
        times = [round(times[request]) for times in times_by_size.values()]
        row(request.interface, request.caller, f"`{request.text}`", *times, request.target)
    heading(f"{stack}, of {len(largest)} requests", *sizes)
    on_target = [[request for request in times if times[request] < request.target] for times in times_by_size.values()]
    row("Within their targets", *map(len, on_target))
    row("The median, ms", *(median(times.values()) for times in times_by_size.values()))
    if smaller:
        grown = [request for request in largest if largest[request] > MAX_GROWTH * smaller[-1][request]]
        print(f"{len(grown)} take over {MAX_GROWTH} times as long with {sizes[-1]} as with {sizes[-2]}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sizes = [10_000, 100_000, 1_000_000]
    parser.add_argument("--posts", type=int, nargs="+", default=sizes, help="multiples of 5,000, the smallest first")
    parser.add_argument(
        "--seed", type=int, default=1, help="chooses the words, tags, blogs and posts that are asked for"
    )
    options = parser.parse_args()
    for stack, embedded in STACKS.items():
        times_by_size = {}
        for posts in options.posts:
            with Rig() as rig:
                times_by_size[posts] = measure(rig.made_up_site(posts, embedded), posts, options.seed)
        report(stack, times_by_size)


if __name__ == "__main__":
    main()
