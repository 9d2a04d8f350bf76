import errno
import json
import random
import zlib
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from aggregator.models import Change, Job, Post, Snapshot
from aggregator.models.transitions import Event
from aggregator.outputs.sync import snapshot_parts, snapshot_versions, snapshots
from aggregator.store.posts import moderating
from aggregator.store.posts.clicks import count_click
from tests.support.sites import ago, item

TITLES = [f"Post {n}" for n in range(9)]


@pytest.fixture
def folder(blog, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot_parts, "IDS_PER_PART", 3)
    settings.MEDIA_ROOT = tmp_path
    blog.publish(*(item(title, text=f"The text of {title}") for title in reversed(TITLES)))
    return tmp_path / "snapshots"


@pytest.fixture
def get(client, folder):
    return lambda **headers: client.get(
        "/api/v1/snapshot/", headers={k.replace("_", "-"): v for k, v in headers.items()}
    )


def posts_in(body):
    """Returns the posts by title, reading only the first gzip member as a browser does."""
    inflate = zlib.decompressobj(31)
    lines = list(map(json.loads, inflate.decompress(body).splitlines()))
    assert inflate.eof
    assert not inflate.unused_data
    return {line["data"]["title"]: line["data"] for line in lines if line["type"] == "post"}


def hide(title):
    moderating.apply_to_posts(Post.objects.filter(title=title), Event.HIDE)


def toggle(title):
    """Hides a post, or shows a hidden one again, and has the snapshot catch up."""
    post = Post.objects.filter(title=title)
    moderating.apply_to_posts(post, Event.HIDE if post.get().visible else Event.RESTORE)
    snapshots.build()


def stored_text(folder):
    return b"".join(zlib.decompressobj(-15).decompress(path.read_bytes()) for path in folder.iterdir())


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on, and runs the snapshot's job."""

    def wait(**span):
        then = timezone.now() + timedelta(**span)
        monkeypatch.setattr(timezone, "now", lambda: then)
        snapshots.build_if_stale()

    return wait


def later(**kept):
    Job.objects.update(held_until=None)
    Snapshot.objects.update(**kept)
    snapshots.build_if_stale()


def test_a_removal_writes_only_its_own_part_and_its_blogs_and_the_old_ones_then_go(get, folder, api):
    assert get().status_code == 202
    snapshots.build_if_stale()
    before = set(folder.iterdir())
    hide("Post 4")
    snapshots.build_if_stale()
    assert sorted(path.name[:4] for path in set(folder.iterdir()) - before) == ["blog", "post"]
    assert list(posts_in(get().content)) == [title for title in TITLES if title != "Post 4"]
    assert get()["Blogwire-Cursor"] == api.get("changes/")["cursor"]
    later(made_at=ago(minutes=1))
    assert len(list(folder.iterdir())) == len(before)
    assert not any(b"Post 4" in zlib.decompressobj(-15).decompress(path.read_bytes()) for path in folder.iterdir())


def test_any_range_is_those_bytes_of_the_whole(get):
    snapshots.build()
    whole = get()
    draw = random.Random(1)
    body = whole.content
    size = int(whole["Content-Length"])
    assert size == len(body)
    assert whole["Accept-Ranges"] == "bytes"
    assert whole["Content-Type"] == "application/gzip"
    for first, last in [(0, 0), (size - 1, size + 5), *(sorted(draw.sample(range(size), 2)) for _ in range(20))]:
        part = get(Range=f"bytes={first}-{last}", If_Range=whole["ETag"])
        assert part.status_code == 206
        assert part.content == body[first : last + 1]
        assert part["Content-Range"] == f"bytes {first}-{min(last, size - 1)}/{size}"
    assert get(Range="bytes=70-").content == body[70:]
    assert get(Range="bytes=-12").content == body[-12:]
    for beyond in (f"bytes={size}-", "bytes=-0"):
        assert get(Range=beyond).status_code == 416
        assert get(Range=beyond)["Content-Range"] == f"bytes */{size}"
    for unusable in ("bytes=9-2", "bytes=-", "bytes=0-1,5-6", "lines=1-2", "bytes=" + "9" * 5000 + "-"):
        assert get(Range=unusable).status_code == 200
        assert get(Range=unusable).content == body
    assert get(Range="bytes=70-", If_Range='"another"').content == body
    assert get(If_None_Match=whole["ETag"]).status_code == 304
    assert get(If_Match='"another"').status_code == 412


def test_a_download_resumes_across_new_posts_but_not_across_a_removal(get, blog):
    snapshots.build()
    first = get()
    blog.publish(item("Newer"))
    later(made_at=ago(minutes=2))
    assert "Newer" in posts_in(get().content)
    assert get()["ETag"] != first["ETag"]
    rest = get(Range="bytes=100-", If_Range=first["ETag"])
    assert rest.status_code == 206
    assert rest.content == first.content[100:]
    assert rest["Blogwire-Cursor"] == first["Blogwire-Cursor"]

    hide("Post 8")
    Change.objects.update(at=ago(seconds=9))
    assert get().status_code == 202, "even if no worker runs"
    snapshots.build_if_stale()
    again = get(Range="bytes=100-", If_Range=first["ETag"])
    assert again.status_code == 200
    assert "Post 8" not in posts_in(again.content)


def test_versions_that_nobody_asked_for_do_not_pile_up(folder):
    snapshots.build_if_stale()
    parts = len(list(folder.iterdir()))
    for _ in range(6):
        toggle("Post 4")
    assert Snapshot.objects.count() == 2
    assert len(list(folder.iterdir())) == parts + 2, "the version before the latest has a blog's part and a post's"


def test_versions_that_are_asked_for_take_bounded_room(get, folder, monkeypatch):
    monkeypatch.setattr(snapshot_versions, "SPARE_BYTES", 0)
    snapshots.build_if_stale()
    for _ in range(8):
        size = len(get().content)
        toggle("Post 4")
    assert bytes_in(folder) < 2.1 * size


def test_only_so_many_versions_are_kept_however_small_they_are(get, monkeypatch):
    monkeypatch.setattr(snapshot_versions, "MAX_SUPERSEDED_VERSIONS", 3)
    snapshots.build_if_stale()
    for _ in range(8):
        get()
        toggle("Post 4")
    assert Snapshot.objects.count() == 4


def test_a_download_that_has_begun_outlasts_removals(get, folder, wait):
    snapshots.build_if_stale()
    whole = get().content
    file = snapshots.file_of(snapshots.version_to_send())
    download = file.open(0, file.size)
    for title in ("Post 8", "Post 7", "Post 4"):
        toggle(title)
    wait(seconds=20)
    toggle("Post 5")
    assert download.read() == whole


def test_withdrawn_text_is_not_kept_for_the_hour_in_which_a_download_may_resume(get, folder, wait):
    snapshots.build_if_stale()
    get()
    toggle("Post 4")
    wait(seconds=70)
    assert b"Post 4" not in stored_text(folder)


def test_a_version_with_nothing_withdrawn_is_kept_for_that_hour_and_no_longer(get, blog, wait):
    snapshots.build_if_stale()
    resume = {"Range": "bytes=100-", "If_Range": get()["ETag"]}
    blog.publish(item("Newer"))
    wait(minutes=2)
    wait(minutes=57)
    assert get(**resume).status_code == 206
    wait(minutes=63)
    assert get(**resume).status_code == 200


def test_lost_files_are_made_again(get, folder):
    snapshots.build()
    for path in folder.iterdir():
        path.unlink()
    assert get().status_code == 202
    snapshots.build_if_stale()
    assert list(posts_in(get().content)) == TITLES


def test_old_parts_are_renewed_a_few_at_a_time_for_their_clicks(get, blog, monkeypatch):
    snapshots.build()
    count_click(blog.post("Post 0"), "a visitor", "Firefox")
    monkeypatch.setattr(snapshots, "STALE_AFTER_SECONDS", -1)
    snapshots.build()
    assert posts_in(get().content)["Post 0"]["clicks"] == 1


def test_a_part_that_does_not_fit_leaves_nothing_behind_and_is_reported(get, folder, client, monkeypatch):
    def half(name, content):
        (folder.parent / name).write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    snapshots.build()
    before = set(folder.iterdir())
    hide("Post 1")
    with monkeypatch.context() as patch:
        patch.setattr(default_storage, "save", half)
        snapshots.build_if_stale()
    assert set(folder.iterdir()) == before
    assert "snapshot" in client.get("/healthz").json()["detail"]
    later()
    assert "Post 1" not in posts_in(get().content)
    assert client.get("/healthz").status_code == 200
