"""Times reporting a post and the admin's pages of reports, on a quiet site and on one after a flood."""

import statistics
import time
from collections.abc import Callable
from itertools import count
from typing import Any

from benchmarks.rig import STACKS, Rig, heading, row

ROUNDS = 21
MUTATION = 'mutation($id: Int!) { reportPost(id: $id, reason: "spam") }'
POSTS = 10_000
SITES = {"quiet": (5, 2), "flooded": (2000, 20)}  # Each has this many reported posts, and reports of each.


def milliseconds(request: Callable[[], Any]) -> float:
    """Returns the median time of a request, after one that warms the process up."""
    times = []
    for _ in range(1 + ROUNDS):
        started = time.perf_counter()
        response = request()
        times.append(time.perf_counter() - started)
        assert response.status_code in (200, 202), response.content
    return 1000 * statistics.median(times[1:])


def measure(name: str, reported_posts: int, reports_of_each: int) -> None:
    """Replaces a site's reports and prints its row. This runs in `blogwire shell`, where the models can be imported."""
    from django.contrib.auth.models import User
    from django.test import Client

    from aggregator.models import Post, Report, ReportedPost
    from benchmarks.made_up_site import analyse

    ReportedPost.objects.all().delete()
    ids = range(1, reported_posts + 1)
    ReportedPost.objects.bulk_create(
        ReportedPost(post_id=post_id, blog_id=blog_id, report_count=reports_of_each)
        for post_id, blog_id in Post.objects.filter(pk__lte=reported_posts).values_list("pk", "blog_id")
    )
    notes = [f"{number} " + "word " * 99 for number in range(reports_of_each)]
    Report.objects.bulk_create(
        Report(reported_id=post_id, reason="spam", note=note) for post_id in ids for note in notes
    )
    analyse()

    admin = Client(SERVER_NAME="localhost")
    admin.force_login(User.objects.create_superuser(name))
    visitor = Client(SERVER_NAME="localhost")
    unreported = count(reported_posts + 1)

    def post(path: str, body: dict[str, Any]) -> Any:
        return visitor.post(path, body, "application/json")

    row(
        name,
        milliseconds(lambda: admin.get("/admin/")),
        milliseconds(lambda: admin.get("/admin/aggregator/reportedpost/")),
        milliseconds(lambda: post(f"/api/v1/posts/{next(unreported)}/reports/", {"reason": "spam"})),
        milliseconds(lambda: post("/graphql/", {"query": MUTATION, "variables": {"id": next(unreported)}})),
    )


def main() -> None:
    with Rig() as rig:
        heading("Median, ms", "The dashboard", "The list of reports", "A report by REST", "By GraphQL")
        for stack, embedded in STACKS.items():
            blogwire = rig.made_up_site(POSTS, embedded)
            for site, sizes in SITES.items():
                script = f"from benchmarks.reports import measure; measure('{stack}, {site}', *{sizes})"
                print(blogwire.run("shell", "--no-imports", "-c", script).stdout, end="")


if __name__ == "__main__":
    main()
