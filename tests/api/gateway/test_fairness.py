"""Tests what one client can cost the others, in a real web process."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from django.db import connection, transaction

from aggregator.models import Blog, Post, Ranking, Reader
from aggregator.store.credentials import new_reader
from tests.support.instances import ROOT
from tests.support.servers import eventually
from tests.support.sites import ago, item

ABUSER = "198.51.100.1"
ENDLESS = (sys.executable, ROOT / "tests/support/endless.py")


@pytest.fixture
def send(cleanup):
    """Sends raw bytes as the abuser, and leaves the connection open."""

    def connect(web, start="", rest="\r\n"):
        client = cleanup.enter_context(socket.socket())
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
    costly.append(send(web, "GET /api/v1/posts/"))  # Others want this page too, and must not wait in this queue.
    assert [web.call(path).status for path in ("posts/", "/healthz", f"/go/{post.pk}/")] == [200, 200, 302]
    assert queries(web) == ["began"] * 2
    for client in reversed(costly):
        client.close()
    eventually(lambda: queries(web).count("ended") == queries(web).count("began"), 10)
    assert web.call("blogs/", headers={"X-Forwarded-For": ABUSER}).status == 200
    assert len(queries(web)) < 10
    assert web.log.read_text() == ""


def test_a_deadline_stops_the_databases_work_too(serve):
    web = serve(program=ENDLESS, DEADLINE="0.5")
    for answer in (web.call("stats/"), web.call("/graphql/", {"query": "{ stats { posts } }"})):
        assert answer.status == 503
        assert answer.json()["detail"] == "A request may take 0.5 s, or 1 s after much other work. Ask for less."
    eventually(lambda: sorted(queries(web)) == ["began", "began", "ended", "ended"], 10)
    assert [web.call(f"blogs/?limit={n + 1}").status for n in range(12)] == [200] * 12


def test_the_next_caller_takes_over_a_page_whose_first_caller_hangs_up(serve, send):
    web = serve(program=ENDLESS)
    first_caller = send(web, "GET /api/v1/stats/")
    eventually(lambda: queries(web))
    next_caller = send(web, "GET /api/v1/stats/")
    # A client's requests are given slots in order, so once a later one is answered, the next caller is waiting.
    assert web.call("blogs/", headers={"X-Forwarded-For": ABUSER}).status == 200
    assert queries(web) == ["began"]
    first_caller.close()
    eventually(lambda: sorted(queries(web)) == ["began", "began", "ended"], 10)
    next_caller.close()
    eventually(lambda: queries(web).count("ended") == 2, 10)


def test_a_post_that_is_cut_off_is_not_acted_on(serve, send):
    web = serve()
    for header, first_part in (("Content-Length: 50", b"{}"), ("Transfer-Encoding: chunked", b"2\r\n{}\r\n")):
        client = send(web, "POST /api/v1/readers/", f"{header}\r\nExpect: 100-continue\r\n\r\n")
        assert b"100 Continue" in client.recv(100)  # The gateway has begun to read the body.
        client.sendall(first_part)
        client.shutdown(socket.SHUT_WR)
        with client.makefile("rb") as answer:
            assert b"201 Created" not in answer.read()
    assert web.call("readers/", {}, headers={"X-Forwarded-For": ABUSER}).status == 201
    assert Reader.objects.count() == 1


def test_stalled_uploads_hold_up_no_other(serve, send):
    web = serve()
    for _ in range(8):
        with suppress(OSError):  # The upload may be dropped to make room.
            send(web, "POST /admin/aggregator/blog/import/", f"Content-Length: 11000000\r\n\r\n{'x' * 10_000_000}")
    assert web.call("/websub/key/", bytes(4_000_000)).status == 410


@pytest.mark.skipif(sys.platform != "linux", reason="needs TCP_USER_TIMEOUT")
def test_connections_that_send_nothing_or_take_nothing_are_closed(serve, send, blog):
    blog.publish(*(item(f"Post {n}", text="අ " * 450_000) for n in range(3)))
    web = serve(program=ENDLESS, CLIENT_TIMEOUT_SECONDS="1")
    silent = send(web)
    deaf = send(web, "GET /api/v1/posts/?include=content")
    (server,) = psutil.Process(web.processes[0].pid).children()
    ports = {silent.getsockname()[1], deaf.getsockname()[1]}

    def open_ports():
        return ports & {peer.raddr.port for peer in server.net_connections() if peer.raddr}

    eventually(lambda: open_ports() == ports)
    eventually(lambda: not open_ports(), 20)
    whole = web.call("posts/?include=content")
    assert len(whole.body) == int(whole.headers["Content-Length"])
    assert len(whole.body) > 5_000_000


def test_reads_answer_while_the_database_is_locked_and_their_writes_follow(serve, blog):
    first, second = blog.publish(item("One"), item("Two")).posts
    Post.objects.update(clicks=1)
    token = new_reader()
    browser = {"User-Agent": "Firefox"}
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
    eventually(lambda: blog.post("Two").clicks == 2)
    eventually(Ranking.objects.exists)
    eventually(lambda: not Reader.objects.filter(seen_on__lt=ago().date()).exists())
