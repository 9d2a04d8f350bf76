"""Runs two web machines and two workers that share no folder, behind PgBouncer, with their files in a bucket."""

import gzip
import json
import signal
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from io import BytesIO

import psycopg
import pytest
from PIL import Image

from tests.support.buckets import HAS_SWIFT, SECRET_KEY, Bucket
from tests.support.community import Community
from tests.support.instances import ROOT, Instance, new_database
from tests.support.network import HUB, Network, can_make_machines
from tests.support.servers import PGBOUNCER, PgBouncer, Postgres, Redis, eventually
from tests.support.sites import Site, item, rss

pytestmark = pytest.mark.production
needs_swift = pytest.mark.skipif(not HAS_SWIFT, reason="needs Debian's python3-swift")
needs_pgbouncer = pytest.mark.skipif(not PGBOUNCER, reason="needs pgbouncer")
BROWSER = {"User-Agent": "Firefox"}


def picture():
    file = BytesIO()
    Image.new("RGB", (400, 300), "teal").save(file, "JPEG")
    return file.getvalue()


def snapshot_ids(web):
    answer = web.call("snapshot/")
    lines = map(json.loads, gzip.decompress(answer.body).splitlines()) if answer.status == 200 else []
    return [line["id"] for line in lines if line["type"] == "post"]


@needs_swift
@needs_pgbouncer
def test_nothing_is_lost_or_doubled_when_a_web_machine_and_a_worker_are_cut_off_and_come_back(tmp_path, cleanup):
    if not can_make_machines():
        pytest.skip("needs root, ip and network namespaces")
    network = cleanup.enter_context(Network())
    postgres = cleanup.enter_context(Postgres())
    bouncer = cleanup.enter_context(PgBouncer(postgres, HUB))
    bucket = cleanup.enter_context(Bucket(HUB))
    redis = cleanup.enter_context(Redis("--bind", "0.0.0.0", "--protected-mode", "no"))
    receiver, *sites = [Site(f"10.77.0.{number}") for number in range(2, 9)]
    for site in (receiver, *sites):
        cleanup.callback(site.close)
        site.pages |= {"/hook": "", "/picture.jpg": picture()}
    community = Community(new_database(postgres.url), sites, cleanup, lambda url: '<img src="/picture.jpg"> Rain.')

    def machine(name):
        on = network.machine()
        environment = bucket.environment | {
            "DATABASE_URL": f"{bouncer.before(community.database)}?application_name={name}",
            "REDIS_URL": f"redis://{HUB}:{redis.port}",
            "BLOGWIRE_PUBLIC_URL": "http://localhost",
            "BLOGWIRE_PRIVATE_NETWORKS": "10.77.0.0/24",
            "BLOGWIRE_TRUSTED_PROXIES": "10.77.0.0/16",
            "BLOGWIRE_THUMBNAILS": "on",
        }
        made = Instance(tmp_path / name, (*on.prefix, sys.executable, ROOT / "manage.py"), on.address, **environment)
        made.machine = on
        made.headers |= {"X-Forwarded-For": "192.0.2.7"}
        return cleanup.enter_context(made)

    # All four start at once, on an empty database.
    webs = [machine("web-1"), machine("web-2")]
    workers = {name: machine(name) for name in ("worker-1", "worker-2")}
    processes = [worker.start("worker", "--beat") for worker in workers.values()]
    processes += [web.start("web", "--host", web.host, wait=False) for web in webs]
    eventually(lambda: all(web.call("/healthz").status == 200 for web in webs), 90)
    staff = webs[0].run("token", "tests").stdout.strip()
    assert webs[0].call("webhooks/", {"url": receiver.url + "/hook"}, token=staff).status == 201
    community.join(webs[1])
    community.has_every_post_once()

    # What a worker made, or one web machine gave out, holds on the other.
    posts = webs[0].everything("posts/")
    first, second = posts[:2]
    eventually(lambda: community.column("SELECT count(*) FROM aggregator_picture WHERE size > 0") == [len(sites)])
    assert [Image.open(BytesIO(web.call(first["thumbnails"]["small"]).body)).size for web in webs] == [(320, 240)] * 2
    assert [len(site.asked("/picture.jpg")) for site in sites] == [1] * len(sites)
    assert [web.call(f"/go/{first['id']}/", headers=BROWSER).status for web in webs] == [302, 302]
    eventually(lambda: community.column("SELECT sum(clicks) FROM aggregator_post") == [1])
    assert webs[1].call(f"posts/{second['id']}/", {"hidden": True}, method="PATCH", token=staff).status == 200
    eventually(lambda: len(snapshot_ids(webs[0])) == len(posts) - 1)
    start = webs[0].call("snapshot/", headers={"Range": "bytes=0-99"})
    rest = webs[1].call("snapshot/", headers={"Range": "bytes=100-", "If-Range": start.headers["ETag"]})
    assert rest.status == 206
    assert gzip.decompress(start.body + rest.body).count(b'"type":"post"') == len(posts) - 1

    # A worker is cut off at the worst moment: it has written a blog's posts, and is about to get the change log's lock.
    with psycopg.connect(community.database) as holder:
        holder.execute("SELECT * FROM aggregator_changelog FOR UPDATE")
        community.publish()
        waiting = (
            "SELECT application_name FROM pg_stat_activity WHERE wait_event = 'transactionid' AND query ~ 'changelog'"
        )
        lost = workers.pop(eventually(lambda: community.column(waiting))[0])
        for cut in (lost, webs[0]):
            cut.machine.cut_off()
    assert len(webs[1].everything("posts/")) >= len(posts) - 1
    community.has_every_post_once()
    assert webs[1].call(f"posts/{first['id']}/", {"hidden": True}, method="PATCH", token=staff).status == 200

    # They come back, and the other two stop.
    for cut in (lost, webs[0]):
        cut.machine.bring_back()
    for other in (*workers.values(), webs[1]):
        other.processes[0].send_signal(signal.SIGTERM)
    community.publish()
    community.has_every_post_once()
    public = community.column("SELECT id FROM aggregator_post WHERE visible ORDER BY id")
    eventually(lambda: webs[0].call("posts/").status == 200, 60)
    assert sorted(post["id"] for post in webs[0].everything("posts/", staff)) == public
    assert first["id"] not in public
    assert webs[0].call("stats/", token=staff).json()["posts"] == len(public)
    assert len(public) == 3 * len(posts) - 2
    eventually(lambda: snapshot_ids(webs[0]) == public, 90, 0.5)
    (head,) = community.column("SELECT head FROM aggregator_changelog")
    eventually(lambda: len({seen.headers["webhook-id"] for seen in receiver.requests}) == head, 60)
    assert community.column("SELECT count(*) FROM aggregator_delivery") == [head]

    assert [cut.processes[0].poll() for cut in (lost, webs[0])] == [None, None]
    assert [path for path in tmp_path.glob("*/data/**/*") if path.is_file()] == []
    assert all(name.startswith(("our/files/thumbnails/", "our/files/snapshots/")) for name in bucket.names())


@needs_pgbouncer
def test_the_commands_that_read_or_write_everything_work_behind_pgbouncer(tmp_path, cleanup, site):
    postgres = cleanup.enter_context(Postgres())
    database = new_database(postgres.url)
    bouncer = cleanup.enter_context(PgBouncer(postgres))
    blogwire = Instance(tmp_path, DATABASE_URL=bouncer.before(database))
    site.pages["/feed"] = rss(item("One"))
    blogwire.run("add", site.url + "/feed")
    blogwire.run("poll")
    assert site.url + "/feed" in blogwire.run("export").stdout
    blogwire.run("publish", "site")
    blogwire.run("backup", "backup.gz")
    blogwire.run("restore", "backup.gz", "--replace")
    assert "One" in (tmp_path / "site/index.html").read_text()
    with psycopg.connect(database) as connection:
        assert connection.execute("SELECT title, current_setting('jit') FROM aggregator_post").fetchall() == [
            ("One", "off")
        ]


@needs_swift
def test_a_bucket_that_hangs_or_dies_stops_only_what_needs_it(instance, cleanup, site):
    bucket = cleanup.enter_context(Bucket())
    blogwire = instance(**bucket.environment, BLOGWIRE_THUMBNAILS="on")
    site.pages = {"/feed": rss(item("One", text=f'<img src="{site.url}/a.jpg">'), site=site.url), "/a.jpg": picture()}
    blogwire.start("up", site.url + "/feed")
    (post,) = eventually(lambda: blogwire.everything("posts/"))
    assert blogwire.call(post["thumbnails"]["small"]).status == 200
    eventually(lambda: snapshot_ids(blogwire))
    token = blogwire.run("token", "tests").stdout.strip()

    bucket.process.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor(8) as threads:
        clients = [{"X-Forwarded-For": f"192.0.2.{number}"} for number in range(8)]
        stuck = [threads.submit(blogwire.call, post["thumbnails"]["small"], headers=client) for client in clients]
        assert all(blogwire.call("posts/", token=token).status == 200 for _ in range(20))
        assert not any(request.done() for request in stuck)
        assert next(as_completed(stuck)).result().status == 503
        bucket.process.send_signal(signal.SIGCONT)
    assert blogwire.call(post["thumbnails"]["small"]).status == 200

    blogwire.run("backup", "backup.gz")
    assert b"aggregator_secretkey" not in gzip.decompress((blogwire.folder / "backup.gz").read_bytes())
    bucket.process.kill()
    assert [blogwire.call(path).status for path in (post["thumbnails"]["small"], "snapshot/")] == [503, 503]
    assert blogwire.call(f"posts/{post['id']}/", {"hidden": True}, method="PATCH", token=token).status == 200
    eventually(lambda: "storage" in blogwire.call("/healthz").json()["detail"], 60)
    assert "BLOGWIRE_STORAGE_URL" in blogwire.log.read_text()
    assert SECRET_KEY not in blogwire.log.read_text()
