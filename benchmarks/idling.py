"""What `blogwire up` costs with 1,000 blogs while none has news, before and after it has had readers."""

import time

import psutil

from benchmarks.farm import Farm
from benchmarks.learning import state
from benchmarks.rig import Rig, database_of, heading, megabytes, row, sql
from tests.support.servers import eventually

BLOGS, SECONDS = 1000, 180
POLLS = "SELECT sum(count) FROM aggregator_tally WHERE metric = 'polls'"
# As in the long run: 16 polls a blog a day, evenly spread.
SPREAD = "UPDATE aggregator_queueentry SET due_at = datetime('now', (blog_id * 5.4) || ' seconds')"


def cpu_seconds(up: psutil.Process) -> float:
    """With that of the children that have ended."""
    return sum(sum(it.cpu_times()[:4]) for it in [up, *up.children(recursive=True)])


def measure(name: str, up: psutil.Process, database: str, seconds: int) -> None:
    before, ((polls,),) = cpu_seconds(up), sql(database, POLLS)
    time.sleep(seconds)
    share = (cpu_seconds(up) - before) / seconds
    row(name, sql(database, POLLS)[0][0] - polls, f"{100 * share:.2f}", megabytes(up, "pss"), megabytes(up))


if __name__ == "__main__":
    with Farm(BLOGS) as farm, Rig() as rig:
        blogwire = rig.blogwire(farm, embedded=True, BLOGWIRE_THUMBNAILS="on")
        up, database = psutil.Process(blogwire.start("up").pid), database_of(blogwire)
        eventually(lambda: sql(database, "SELECT count(*) FROM aggregator_post") == [(farm.published(),)], 300, 1)
        eventually(lambda: state(blogwire, "learning").get("has_more") is False and len(up.children(True)) == 3, 400, 1)
        sql(database, SPREAD)
        heading("", "Polls", "% of a core", "MB", "MB, with shared pages counted in each")
        measure("Once the first import is done with", up, database, SECONDS)
        assert all(blogwire.call(path).status == 200 for path in ("posts/", "stats/", "blogs/", "posts.atom"))
        time.sleep(30)
        measure("While it warms pages, for ten minutes after a reader", up, database, SECONDS // 2)
