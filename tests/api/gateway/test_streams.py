import asyncio
import json
import socket
import sys
from http.client import HTTPConnection

import psutil
import pytest

from aggregator.models import ChangeLog, Device, Post
from aggregator.store.blogs import removing
from aggregator.store.changelog.recording import Type, recording
from aggregator.store.credentials import new_reader
from api.gateway import change_streams
from api.gateway.change_streams import ChangeStreams, StreamQuery
from tests.support.api import Api
from tests.support.instances import ROOT
from tests.support.servers import eventually
from tests.support.sites import item


@pytest.fixture
def listen(cleanup):
    def open_stream(web, query="", **headers):
        connection = HTTPConnection("127.0.0.1", web.port, timeout=20)
        cleanup.callback(connection.close)
        connection.request(
            "GET", f"/api/v1/changes/stream/?{query}", headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        return connection.getresponse()

    return open_stream


def next_event(stream, kind="post.created"):
    event = {}
    while line := stream.readline().decode():
        if line.strip():
            name, _, value = line.rstrip("\n").partition(": ")
            event[name] = value
        elif event.get("event") == kind:
            data = json.loads(event["data"])["data"]
            return event["id"], data and data["title"]
        else:
            event = {}
    raise AssertionError("the stream ended")


def test_streams_deliver_resume_narrow_and_are_capped(serve, member, listen):
    one = member().publish()
    other = member().publish()
    web = serve(BLOGWIRE_RATE_LIMIT="1000/hour")
    everything = listen(web)
    narrow = listen(web, f"blog={other.id}")
    one.publish(item("Line one\n\nevent: forged", "https://blog.example/1"))
    other.publish(item("Two"))
    cursor, title = next_event(everything)
    assert title == "Line one event: forged"
    assert next_event(everything)[1] == "Two"
    assert next_event(narrow)[1] == "Two"
    assert next_event(listen(web, Last_Event_ID=cursor))[1] == "Two"
    assert next_event(listen(web, f"since={cursor}"))[1] == "Two"

    ChangeLog.objects.update(floor=int(cursor.partition("-")[2]) + 1)
    assert listen(web, Last_Event_ID=cursor).status == 410
    assert listen(web, "since=x").status == 400
    assert [listen(web).status for _ in range(17)] == [200] * 16 + [429]


def test_an_open_stream_keeps_to_what_its_own_reader_follows(serve, member, listen, reader):
    one, other = member().publish(), member().publish()
    neighbour = Api(new_reader())
    reader.expect(204, "PUT", f"me/following/{one.id}/")
    neighbour.expect(204, "PUT", f"me/following/{other.id}/")
    web = serve()
    own, neighbours = (
        listen(web, "following=true", Authorization=f"Bearer {who.token}") for who in (reader, neighbour)
    )
    other.publish(item("For the neighbour"))
    one.publish(item("For the reader"))
    assert next_event(own)[1] == "For the reader"
    assert next_event(neighbours)[1] == "For the neighbour"

    reader.expect(204, "DELETE", f"me/following/{one.id}/")
    reader.expect(204, "PUT", f"me/following/{other.id}/")
    one.publish(item("No longer followed"))
    other.publish(item("For both"))
    assert [next_event(stream)[1] for stream in (own, neighbours)] == ["For both"] * 2

    Device.objects.order_by("pk").last().delete()
    removing.remove(other.id)
    assert next_event(own, "blog.removed")[1] is None
    assert b"event:" not in neighbours.read()


def test_hundreds_of_streams_take_no_thread_each(serve, blog, listen):
    web = serve()
    streams = [listen(web) for _ in range(300)]
    blog.publish(item("One"))
    assert {next_event(stream)[1] for stream in streams} == {"One"}
    assert sum(process.num_threads() for process in psutil.Process(web.processes[0].pid).children()) < 40


@pytest.mark.skipif(sys.platform != "linux", reason="needs TCP_USER_TIMEOUT")
def test_a_client_that_does_not_keep_up_is_dropped_while_others_go_on(serve, member, listen, cleanup):
    busy = member()
    quiet = member()
    post = busy.publish(item("Long")).posts[0]
    web = serve(program=(sys.executable, ROOT / "tests/support/endless.py"), CLIENT_TIMEOUT_SECONDS="2")
    (server,) = psutil.Process(web.processes[0].pid).children()
    attentive = listen(web, f"blog={quiet.id}")
    stalled = cleanup.enter_context(socket.socket())
    stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    stalled.connect(("127.0.0.1", web.port))
    stalled.sendall(b"GET /api/v1/changes/stream/ HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert b"200" in stalled.recv(20)

    Post.objects.update(content_html="x" * 1_000_000)
    with recording() as log:
        log.posts(Type.POST_UPDATED, busy.id, [post.pk] * 30)
    eventually(lambda: stalled.getsockname() not in [peer.raddr for peer in server.net_connections()])
    quiet.publish(item("News"))
    assert next_event(attentive)[1] == "News"


def test_a_quiet_stream_gets_heartbeats_that_carry_its_cursor(monkeypatch):
    log = ChangeLog(generation="a", head=5)
    monkeypatch.setattr(change_streams, "current_log", lambda: log)
    monkeypatch.setattr(change_streams, "WAKE_EVERY_SECONDS", 0)
    monkeypatch.setattr(change_streams, "HEARTBEAT_EVERY_SECONDS", 0)

    async def second_message():
        events = ChangeStreams().events("a client", "http://localhost", log, log.head, StreamQuery())
        await anext(events)
        return await anext(events)

    assert asyncio.run(second_message()) == b": heartbeat\nid: a-5\n\n"


def test_a_narrowed_copy_stays_equal_to_its_listing_and_the_stream_says_what_the_pages_do(serve, member, staff, travel):
    web = serve()
    sinhala = "අද උදේ අපි ගමට ගියා. ගමන හරිම ලස්සනයි."
    start = web.call("changes/").json()["cursor"]
    blog = member()
    texts = {"Stays": sinhala, "Leaves": sinhala, "Hidden": sinhala, "English": "It rained all week in the hills."}
    tagged = [item(title, text=text, tags=["travel"]) for title, text in texts.items()]
    blog.publish(*tagged, item("Joins", text=sinhala), item("Other", text=sinhala))
    narrowing = "language=si,ta&category=travel"
    held = {}

    def catch_up(since):
        query = f"?since={since}&{narrowing}&content=false"
        page = staff.get(f"changes/{query}")
        lines = web.call(f"changes/stream/{query}&seconds=1").body.replace(web.url.encode(), b"http://testserver")
        assert [json.loads(line[5:]) for line in lines.splitlines() if line.startswith(b"data:")] == page["results"]
        assert lines.endswith(f"id: {page['cursor']}\n\n".encode())
        assert b"content_html" not in lines
        held.update((change["id"], change["data"]) for change in page["results"] if change["type"].startswith("post"))
        assert sorted(post["title"] for post in held.values() if post) == sorted(staff.titles(narrowing))
        return page["cursor"]

    cursor = catch_up(start)
    assert len(held) == 3
    for title, body in {
        "Leaves": {"categories": []},
        "Joins": {"categories": ["travel"]},
        "Hidden": {"hidden": True},
    }.items():
        staff.expect(200, "PATCH", f"posts/{blog.post(title).pk}/", body)
    catch_up(cursor)
    assert sorted(staff.titles(narrowing)) == ["Joins", "Stays"]
    query = '{ changes(since: "%s", language: "en") { results { type post { title contentHtml } } } }'
    changes = staff.graphql(query % start)["changes"]["results"]
    (created,) = [change["post"] for change in changes if change["type"] == "post.created"]
    assert created["title"] == "English"
    assert texts["English"] in created["contentHtml"]
