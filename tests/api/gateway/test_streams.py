import json
import socket
from http.client import HTTPConnection

import psutil
import pytest

from aggregator.models import ChangeLog, Post
from aggregator.store.changelog.recording import Type, recording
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
            return event["id"], json.loads(event["data"])["data"]["title"]
        else:
            event = {}
    raise AssertionError("the stream ended")


def test_streams_deliver_resume_narrow_and_are_capped(serve, member, listen):
    one, other = member().publish(), member().publish()
    web = serve(BLOGWIRE_RATE_LIMIT="1000/hour")
    everything, narrow = listen(web), listen(web, f"blog={other.id}")
    one.publish(item("Line one\n\nevent: forged", "https://blog.example/1"))
    other.publish(item("Two"))
    cursor, title = next_event(everything)
    assert (title, next_event(everything)[1], next_event(narrow)[1]) == ("Line one event: forged", "Two", "Two")
    assert next_event(listen(web, Last_Event_ID=cursor))[1] == next_event(listen(web, f"since={cursor}"))[1] == "Two"

    ChangeLog.objects.update(floor=int(cursor.partition("-")[2]) + 1)
    assert (listen(web, Last_Event_ID=cursor).status, listen(web, "since=x").status) == (410, 400)
    assert [listen(web).status for _ in range(17)] == [200] * 16 + [429]


def test_hundreds_of_streams_take_no_thread_each(serve, blog, listen):
    web = serve()
    streams = [listen(web) for _ in range(300)]
    blog.publish(item("One"))
    assert {next_event(stream)[1] for stream in streams} == {"One"}
    assert sum(process.num_threads() for process in psutil.Process(web.processes[0].pid).children()) < 40


def test_a_reader_that_does_not_keep_up_is_dropped_while_others_get_heartbeats(serve, blog, listen, cleanup):
    web = serve()
    quiet, stalled = listen(web, "blog=0"), cleanup.enter_context(socket.socket())
    stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    stalled.connect(("127.0.0.1", web.port))
    stalled.sendall(b"GET /api/v1/changes/stream/ HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert b"200" in stalled.recv(20)
    post = blog.publish(item("Long")).posts[0]
    Post.objects.update(content_html="x" * 1_000_000)
    with recording() as log:
        log.posts(Type.POST_UPDATED, blog.id, [post.pk] * 30)
    assert any(line.startswith(b": heartbeat") for line in quiet)
    stalled.settimeout(20)
    with stalled.makefile("rb") as rest:
        assert 0 < rest.read().count(b"event: post.updated") < 30


def test_a_narrowed_copy_stays_equal_to_its_listing_and_the_stream_says_what_the_pages_do(serve, member, staff, travel):
    web, sinhala = serve(), "අද උදේ අපි ගමට ගියා. ගමන හරිම ලස්සනයි."
    start, blog = web.call("changes/").json()["cursor"], member()
    texts = {"Stays": sinhala, "Leaves": sinhala, "Hidden": sinhala, "English": "It rained all week in the hills."}
    tagged = [item(title, text=text, tags=["travel"]) for title, text in texts.items()]
    blog.publish(*tagged, item("Joins", text=sinhala), item("Other", text=sinhala))
    narrowing, held = "language=si,ta&category=travel", {}

    def catch_up(since):
        query = f"?since={since}&{narrowing}&content=false"
        page = staff.get(f"changes/{query}")
        lines = web.call(f"changes/stream/{query}&seconds=1").body.replace(web.url.encode(), b"http://testserver")
        assert [json.loads(line[5:]) for line in lines.splitlines() if line.startswith(b"data:")] == page["results"]
        assert lines.endswith(f"id: {page['cursor']}\n\n".encode())
        assert b"content_html" not in lines
        held.update((it["id"], it["data"]) for it in page["results"] if it["type"].startswith("post"))
        assert sorted(it["title"] for it in held.values() if it) == sorted(staff.titles(narrowing))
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
    created = [it["post"] for it in staff.graphql(query % start)["changes"]["results"] if it["type"] == "post.created"]
    assert [(post["title"], texts["English"] in post["contentHtml"]) for post in created] == [("English", True)]
