"""What one client can cost the others, in a real web process."""

import asyncio
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from django.db import connection, transaction

from aggregator.core.errors import TooSoon
from aggregator.models import Blog, Post, Ranking, Reader
from aggregator.store.credentials import new_reader
from api.gateway import buffers, fair_queue
from api.gateway.fair_queue import Owner, Turns
from tests.support.instances import ROOT
from tests.support.servers import eventually
from tests.support.sites import ago, item

ABUSER = "198.51.100.1"
ENDLESS = (sys.executable, ROOT / "tests/support/endless.py")


@pytest.fixture
def send(cleanup):
    """Sends raw bytes as the abuser, and leaves the connection open."""

    def connect(web, start="", rest="\r\n"):
        cleanup.callback((client := socket.socket()).close)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        client.settimeout(20)
        client.connect(("127.0.0.1", web.port))
        if start:
            client.sendall(f"{start} HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: {ABUSER}\r\n{rest}".encode())
        return client

    return connect


def queries(web):
    file = web.folder / "queries"
    return file.read_text().split() if file.exists() else []


def test_costly_requests_crowd_out_only_their_client_and_end_when_it_hangs_up(serve, blog, send, reader):
    post = blog.publish(item("One")).posts[0]
    web = serve(program=ENDLESS)
    costly = [send(web, "GET /api/v1/stats/", f"Authorization: Bearer {reader.token}\r\n\r\n") for _ in range(20)]
    eventually(lambda: queries(web) == ["began"] * 2)
    costly.append(send(web, "GET /api/v1/posts/"))  # others want this page too, and must not wait in this queue
    assert [web.call(path).status for path in ("posts/", "/healthz", f"/go/{post.pk}/")] == [200, 200, 302]
    assert queries(web) == ["began"] * 2
    for client in reversed(costly):
        client.close()
    eventually(lambda: queries(web).count("ended") == queries(web).count("began"), 10)
    assert web.call("blogs/", headers={"X-Forwarded-For": ABUSER}).status == 200
    assert len(queries(web)) < 10
    assert web.log.read_text() == ""


def test_a_deadline_stops_the_databases_work_too(serve):
    web = serve(program=ENDLESS, DEADLINE="1")
    for answer in (web.call("stats/"), web.call("/graphql/", {"query": "{ stats { posts } }"})):
        assert (answer.status, answer.json()["detail"]) == (
            503,
            "A request may take 1 s, or 1 s after much other work. Ask for less.",
        )
    eventually(lambda: sorted(queries(web)) == ["began", "began", "ended", "ended"], 10)
    assert [web.call(f"blogs/?limit={n + 1}").status for n in range(12)] == [200] * 12


def test_the_next_caller_takes_over_a_page_whose_maker_hangs_up(serve, send):
    web = serve(program=ENDLESS)
    maker = send(web, "GET /api/v1/stats/")
    eventually(lambda: queries(web))
    next_caller = send(web, "GET /api/v1/stats/")
    time.sleep(0.3)
    assert queries(web) == ["began"]
    maker.close()
    eventually(lambda: sorted(queries(web)) == ["began", "began", "ended"], 10)
    next_caller.close()
    eventually(lambda: queries(web).count("ended") == 2, 10)


def test_a_post_that_is_cut_off_is_not_acted_on(serve, send):
    web = serve()
    for rest in ("Content-Length: 50\r\n\r\n{}", "Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n"):
        client = send(web, "POST /api/v1/readers/", rest)
        time.sleep(0.2)
        client.close()
    assert web.call("readers/", {}, headers={"X-Forwarded-For": ABUSER}).status == 201
    assert Reader.objects.count() == 1


def test_stalled_uploads_hold_up_no_other(serve, send):
    web = serve()
    for _ in range(8):
        with suppress(OSError):  # it may be dropped to make room
            send(web, "POST /admin/aggregator/blog/import/", f"Content-Length: 11000000\r\n\r\n{'x' * 10_000_000}")
    assert web.call("/websub/key/", bytes(4_000_000)).status == 410


@pytest.mark.skipif(sys.platform != "linux", reason="needs TCP_USER_TIMEOUT")
def test_connections_that_send_nothing_or_take_nothing_are_closed(serve, send, blog):
    blog.publish(*(item(f"Post {n}", text="අ " * 450_000) for n in range(3)))
    web = serve(program=ENDLESS, PATIENCE="1")
    silent, deaf = send(web), send(web, "GET /api/v1/posts/?include=content")
    (server,) = psutil.Process(web.processes[0].pid).children()
    ports = {silent.getsockname()[1], deaf.getsockname()[1]}

    def open_ports():
        return ports & {it.raddr.port for it in server.net_connections() if it.raddr}

    eventually(lambda: open_ports() == ports)
    eventually(lambda: not open_ports(), 20)
    whole = web.call("posts/?include=content")
    assert len(whole.body) == int(whole.headers["Content-Length"]) > 5_000_000


def test_reads_answer_while_the_database_is_locked_and_their_writes_follow(serve, blog):
    first, second = blog.publish(item("One"), item("Two")).posts
    Post.objects.update(clicks=1)
    token, browser = new_reader(), {"User-Agent": "Firefox"}
    Reader.objects.update(seen_on=ago(days=3).date())
    web = serve()
    with ThreadPoolExecutor(8) as pool, transaction.atomic():
        if connection.vendor == "postgresql":
            tables = ", ".join(model._meta.db_table for model in (Post, Ranking, Reader, Blog))
            connection.cursor().execute(f"LOCK {tables} IN EXCLUSIVE MODE")
        writes = [pool.submit(web.call, "readers/", {}, headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(8)]
        assert [web.call(f"/go/{second.pk}/", headers=browser).status for _ in range(2)] == [302] * 2
        assert [post["id"] for post in web.everything("posts/?sort=popular&limit=1", token)] == [first.pk, second.pk]
        assert web.call("/healthz").status == 200
        assert not any(write.done() for write in writes)
    eventually(lambda: blog.post("Two").clicks == 2 and Ranking.objects.exists())
    eventually(lambda: not Reader.objects.filter(seen_on__lt=ago().date()).exists())


def test_a_free_place_goes_to_the_client_that_has_used_least():
    async def order():
        shared, served = Turns(1, each=1), []

        async def visit(name, seconds):
            turn = await shared.take(Owner(name))
            served.append(name)
            await asyncio.sleep(seconds)
            shared.end(turn)

        await asyncio.gather(*(visit("greedy", 0.05) for _ in range(3)), visit("modest", 0), visit("modest", 0))
        return served

    assert asyncio.run(order()) == ["greedy", "modest", "modest", "greedy", "greedy"]


def test_greedy_clients_share_one_place_and_rest_after_each_turn(monkeypatch):
    monkeypatch.setattr(fair_queue, "ALLOWANCE", 0)
    monkeypatch.setattr(fair_queue, "MOST_WAITING", 2)
    monkeypatch.setattr(fair_queue, "REST", 0)

    async def check():
        shared = Turns(4, each=2, for_greedy=1)
        for owner in (*(Owner(name, is_rationed=True) for name in "abc"), Owner("trusted")):
            shared.end(await shared.take(owner))
        await asyncio.sleep(0.01)
        greedy = [asyncio.create_task(shared.take(Owner(name, is_rationed=True))) for name in "abccc"]
        await asyncio.sleep(0.01)
        assert [task.done() for task in greedy] == [True, False, False, False, True]
        assert isinstance(greedy[-1].exception(), TooSoon)
        for owner in (Owner("new", is_rationed=True), Owner("trusted"), Owner("trusted")):
            assert not (await asyncio.wait_for(shared.take(owner), 5)).is_greedy
        greedy[1].cancel()
        shared.end(greedy[0].result())
        turn = await asyncio.wait_for(greedy[2], 5)
        monkeypatch.setattr(fair_queue, "REST", 10**6)
        shared.end(turn)
        await asyncio.sleep(0.1)
        assert turn.is_greedy
        assert not greedy[3].done()
        await asyncio.wait_for(greedy[3], 5)

    asyncio.run(check())


def test_room_for_bytes_is_made_at_the_cost_of_whoever_has_held_most_for_longest(monkeypatch):
    monkeypatch.setattr(buffers, "MOST_BYTES", 100_000)

    async def hold(client, data, after=0.0):
        await asyncio.sleep(after)
        with suppress(TimeoutError):
            async with buffers.holding(client, data):
                await asyncio.sleep(0.3)
                return client
        return None

    async def kept():
        shared = bytes(20_000)
        hoarded = [hold("hoarder", bytes(25_000), 0.01 * n) for n in range(3)]
        return await asyncio.gather(
            *(hold("stream", shared) for _ in range(9)), *hoarded, hold("late", bytes(50_000), 0.1)
        )

    assert asyncio.run(kept()) == ["stream"] * 9 + [None, None, "hoarder", "late"]
