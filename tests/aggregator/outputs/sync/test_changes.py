import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.models import Blog, Category, Change, ChangeLog, Post
from aggregator.models.transitions import Event
from aggregator.outputs.sync import snapshot_parts, snapshots
from aggregator.outputs.sync.following import ChangeFilter, follow, with_subjects
from aggregator.outputs.sync.narrowing import StreamFilter, Treatment
from aggregator.store.blogs import editing, removing
from aggregator.store.changelog.recording import Type, current_log, recording
from aggregator.store.posts import categories, moderating
from tests.support.sites import Reply, item

POLLING_FIGURES = {
    "activity_score",
    "tier",
    "post_count",
    "last_post_at",
    "next_poll_at",
    "last_polled_at",
    "last_error",
}


def since(api, cursor, query=""):
    found = []
    more = True
    while more:
        page = api.get(f"changes/?since={cursor}&limit=3&{query}")
        found = found + page["results"]
        cursor = page["cursor"]
        more = page["more"]
    return found


def test_creations_edits_and_removals_come_in_order(api, member):
    start = api.get("changes/")
    assert start["results"] == []
    assert start["more"] is False
    blog = member().publish(item("One", guid="1")).publish(item("One", guid="1", text="<p>More</p>"))
    changes = since(api, start["cursor"])
    assert [change["type"] for change in changes] == ["blog.created", "blog.updated", "post.created", "post.updated"]
    assert changes[-1]["data"] == api.get(f"posts/{blog.posts[0].pk}/")
    removing.remove(blog.id)
    assert [change["type"] for change in since(api, changes[-1]["cursor"])] == ["post.removed", "blog.removed"]
    assert {change["data"] for change in since(api, start["cursor"])} == {None}, (
        "what is removed cannot be read from the log"
    )


def test_polls_that_change_nothing_write_nothing(api, blog):
    blog.publish(item("One", guid="1"))
    cursor = api.get("changes/")["cursor"]
    blog.poll().answer(Reply(status=304)).answer(Reply(status=500)).publish(item("One", guid="2"))
    assert api.get("changes/")["cursor"] == cursor


def test_blog_narrows_the_log(api, member):
    cursor = api.get("changes/")["cursor"]
    wanted = member()
    member().publish(item("Theirs"))
    wanted.publish(item("Mine"))
    changes = since(api, cursor, f"blog={wanted.id}")
    assert [change["data"]["title"] for change in changes if "post" in change["type"]] == ["Mine"]


@pytest.mark.parametrize(
    "wanted",
    [{}, {"blog": []}, {"language": "si"}, {"category": "travel"}, {"language": "si,ta", "category": "travel,none"}],
    ids=str,
)
def test_a_filter_leaves_out_the_same_changes_in_a_query_as_in_memory(member, travel, wanted):
    sinhala = "අද උදේ අපි ගමට ගියා. ගමන හරිම ලස්සනයි."
    first = member().publish(item("ගමන", text=sinhala, tags=["travel"]), item("Journey", tags=["travel"]))
    first.publish(item("Rain", guid="1")).publish(item("Rain", guid="1", text="More rain"))
    second = member().publish(item("උදේ", text=f"{sinhala} උදේ"), item("Hidden", tags=["travel"]))
    moderating.apply_to_post(second.post("Hidden").pk, Event.HIDE)
    changes = with_subjects(list(Change.objects.all()), current_log(), content=False)
    for blog in ({}, {"blog": second.id}):
        asked = StreamFilter.parse(blog | wanted)
        kept = {logged.change for logged in changes if asked.treatment_of(logged.summary) is not Treatment.LEFT_OUT}
        assert set(Change.objects.filter(asked.not_left_out())) == kept


def test_cursors_that_are_too_old_foreign_or_nonsense_are_told_apart(api, member):
    cursor = api.get("changes/")["cursor"]
    member()
    ChangeLog.objects.update(floor=1)
    for expired in (cursor, "00000000-1", f"{cursor}99"):
        assert "snapshot" in api.get(f"changes/?since={expired}", 410)["detail"]
    assert api.get("changes/?since=yesterday", 400)["parameter"] == "since"


def test_a_follower_misses_nothing_under_concurrent_writers_and_rollbacks(transactional_db):
    cursor = follow(ChangeFilter()).cursor
    seen = []
    done = threading.Event()

    def write(writer):
        for number in range(25):
            with transaction.atomic():
                with recording() as log:
                    log.posts(Type.POST_REMOVED, writer, [number])
                done.wait(0.002 * (writer % 2))  # a slow commit, which a sequence would let others overtake
                transaction.set_rollback(number % 5 == 0)
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, writer) for writer in range(4)]
        finished = False
        while not finished:
            finished = all(writer.done() for writer in writers)
            page = follow(ChangeFilter(cursor))
            seen = seen + [event.change.number for event in page.results]
            cursor = page.cursor
    assert seen == list(range(1, 81))


blogs = st.integers(0, 1)
steps = st.one_of(
    st.tuples(
        st.just("publish"),
        blogs,
        st.lists(st.tuples(st.integers(0, 4), st.sampled_from(["tea", "cricket"])), max_size=3),
    ),
    st.tuples(
        st.just("edit"),
        blogs,
        st.sampled_from(
            [
                {"name": "Renamed"},
                {"groups": ["Hills"]},
                *({"status": status} for status in ("hidden", "active", "paused")),
            ]
        ),
    ),
    st.tuples(st.sampled_from(["hide", "restore", "remove", "rule", "take over"]), blogs, st.none()),
)


def take(step, members):
    action = step[0]
    blog = members[step[1]]
    detail = step[2]
    if not Blog.objects.filter(pk=blog.id).exists():
        return
    if action == "publish":
        blog.publish(*(item(f"Post {n}", guid=str(n), tags=[tag]) for n, tag in detail))
    elif action == "take over":
        blog.publish(item("Spins", "https://spins.example/1"), name="Casino")
    elif action == "edit":
        editing.edit(blog.id, **detail)
    elif action == "remove":
        removing.remove(blog.id)
    elif action == "rule":
        Category.objects.update_or_create(slug="drinks", defaults={"rules": "tea" if step[1] else ""})
        categories.rules_changed()
        categories.rebuild()
    else:
        moderating.apply_to_posts(Post.objects.filter(blog=blog.id, title__in=["Post 0", "Post 1"]), Event(action))


def steady(document):
    return {name: value for name, value in document.items() if name not in POLLING_FIGURES}


@pytest.fixture
def two(member, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot_parts, "IDS_PER_PART", 2)
    settings.MEDIA_ROOT = tmp_path
    settings.PUBLIC_URL = "http://testserver"
    monkeypatch.setattr(categories, "REBUILD_DELAY_SECONDS", 0)
    return [member().publish(item(f"Post {n}", guid=str(n), tags=["tea"])) for n in range(2)]


@settings(max_examples=30)
@given(st.lists(steps, max_size=3), st.lists(steps, min_size=1, max_size=6))
def test_the_snapshot_plus_the_changes_equals_the_live_data(two, api, before, after):
    with transaction.atomic():
        for step in before:
            snapshots.build()  # so that the one that is read was made part by part
            take(step, two)
        snapshots.build()
        head, *lines = map(json.loads, gzip.decompress(api.call("GET", "snapshot/").getvalue()).splitlines())
        held = {(line["type"], line["id"]): line["data"] for line in lines}
        cursor = head["cursor"]
        for step in after:
            take(step, two)
            for change in since(api, cursor):
                held[change["type"].partition(".")[0], change["id"]] = change["data"]
                cursor = change["cursor"]

        live = {("blog", blog["id"]): blog for blog in api.everything("blogs/")}
        for blog in two:
            live |= {("post", post["id"]): post for post in api.everything(f"posts/?blog={blog.id}&include=content")}
        followed = {key: steady(document) for key, document in held.items() if document}
        assert followed == {key: steady(document) for key, document in live.items()}
        assert sum(document.get("post_count", 0) for document in live.values()) == sum(
            kind == "post" for kind, _ in live
        )
        transaction.set_rollback(True)
