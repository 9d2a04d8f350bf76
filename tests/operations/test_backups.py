import gzip
import io
import json
import threading
from datetime import timedelta
from urllib.parse import quote

import pytest
from django.apps import apps
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from aggregator.models import Blog, Change, Post, QueueEntry, StaffToken
from aggregator.operations import startup
from aggregator.operations.backups import saving
from aggregator.outputs.sync import snapshots, webhooks
from aggregator.store import job_state
from aggregator.store.blogs import removing
from aggregator.store.changelog.recording import current_log
from aggregator.store.poll_queue import claiming, requesting
from tests.support.instances import Instance
from tests.support.sites import item

pytestmark = [pytest.mark.deployment, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.gz"


def every_row(*but):
    models = [model for model in apps.get_models(include_auto_created=True) if model.__name__ not in but]
    return {model: list(model._base_manager.order_by("pk").values()) for model in models}


def test_a_restore_brings_back_every_row_and_expires_only_the_cursors_issued_since(file, member, site, staff, reader):
    blog = member(groups=["Friends"])
    removed = member()
    blog.publish(item("සිංහල බ්ලොග්", tags=["Travel"]), item("Kept"))
    removed_post = removed.publish(item("Removed")).posts[0].pk
    removing.remove(removed.id)
    User.objects.create_superuser("keeper", password="a long password")
    webhooks.register(f"{site.url}/hook")
    reader.post("me/read/", {"posts": [blog.post("Kept").pk]}, 204)
    before = [reader.get(path)["cursor"] for path in ("changes/", "me/read/")]
    rows = every_row("ChangeLog", "Job")
    call_command("backup", file)
    assert file.stat().st_mode & 0o777 == 0o600

    blog.publish(item("Lost"), item("Kept", text="Edited"))
    reader.post("me/read/", {"posts": [blog.post("Lost").pk]}, 204)
    since = [reader.get(path)["cursor"] for path in ("changes/", "me/read/")]
    snapshots.build()
    with pytest.raises(CommandError, match="--replace"):
        call_command("restore", file)
    call_command("restore", file, "--replace")

    assert every_row("ChangeLog", "Job") == rows
    assert authenticate(username="keeper", password="a long password")
    assert staff.titles("q=බ්ලොග්") == ["සිංහල බ්ලොග්"]
    assert staff.titles("q=lost") == []
    assert snapshots.version_to_send() is None

    new = member().publish(item("One"), item("Two"), item("Three"))  # which takes the log past the lost cursor
    assert new.id > removed.id
    assert min(post.pk for post in new.posts) > removed_post
    reader.post("me/read/", {"posts": [new.posts[0].pk]}, 204)
    assert reader.get(f"changes/?since={before[0]}")["results"][0]["id"] == new.id
    assert [mark["post"] for mark in reader.get(f"me/read/?since={before[1]}")["results"]] == [new.posts[0].pk]
    reader.get(f"changes/?since={since[0]}", 410)
    reader.get(f"me/read/?since={since[1]}", 410)
    site.pages["/hook"] = ""
    webhooks.deliver_due()
    assert [json.loads(seen.body)["type"] for seen in site.asked("/hook")].count("post.created") == 3


def test_a_backup_is_of_one_moment_and_holds_up_no_writer_and_its_leases_end_at_the_restore(file, blog, monkeypatch):
    blog.publish(item("Before"))
    requesting.poll_now(Blog.objects.all())
    claiming.claim(1)
    job_state.acquire("a long job", timedelta(days=1))
    head = current_log().head
    last_id = saving.last_id

    def write():
        removing.remove(blog.id)
        connection.close()

    def write_between_two_tables(model):
        if model.__name__ == "Post":
            writer = threading.Thread(target=write)
            writer.start()
            writer.join()
        return last_id(model)

    monkeypatch.setattr(saving, "last_id", write_between_two_tables)
    call_command("backup", file)
    assert not Blog.objects.exists()
    call_command("restore", file)

    assert blog.titles == ["Before"]
    assert current_log().head == head
    assert Change.objects.count() == head
    assert QueueEntry.objects.due(timezone.now()).count() == 1
    assert job_state.acquire("a long job", timedelta(days=1))


def test_a_file_that_is_not_a_whole_backup_changes_nothing(file, blog, api):
    blog.publish(item("Kept"))
    startup.prepare()
    call_command("backup", file)
    whole = file.read_bytes()
    rows = every_row()
    text = gzip.decompress(whole)
    for content, complaint in [
        (b"", "not a whole"),
        (b"<opml/>", "not a whole"),
        (gzip.compress(b'{"type": "snapshot"}\n'), "not a whole"),
        (whole[:-4], "not a whole"),
        (gzip.compress(text[: text.rindex(b'{"table"')]), "not a whole"),
        (gzip.compress(text.replace(b"0001_initial", b"9999_later")), "later version"),
    ]:
        file.write_bytes(content)
        with pytest.raises(CommandError, match=complaint):
            call_command("restore", file, "--replace")
    with pytest.raises(CommandError, match="No such file"):
        call_command("restore", file.with_name("absent"), "--replace")
    assert every_row() == rows
    assert api.titles("q=kept") == ["Kept"]


def test_a_backup_that_fails_leaves_the_last_one(file, monkeypatch):
    def fail(model):
        raise OSError("No space left on device")

    file.write_bytes(b"the last one")
    monkeypatch.setattr(saving, "last_id", fail)
    with pytest.raises(CommandError, match="No space"):
        call_command("backup", file)
    assert [path.read_bytes() for path in file.parent.iterdir()] == [b"the last one"]


def test_a_backup_from_an_older_schema_is_restored_and_then_migrated(file):
    def pending():
        executor = MigrationExecutor(connection)
        return executor.migration_plan(executor.loader.graph.leaf_nodes())

    User.objects.create_user("keeper")
    call_command("migrate", "admin", "zero", verbosity=0)
    call_command("migrate", "auth", "0011", verbosity=0)
    call_command("backup", file)
    assert pending()
    call_command("restore", file, "--replace")
    assert not pending()
    assert User.objects.get().username == "keeper"


@pytest.mark.production
def test_an_embedded_site_moves_to_postgresql_and_back(tmp_path, file, site, member, api):
    blog = member().publish(item("Seed"))
    site.pages["/other"] = site.pages[blog.path].replace("Seed", "தமிழ் பதிவு").replace("seed", "tamil")
    with Instance(tmp_path / "embedded") as embedded:
        embedded.run("add", f"{site.url}/other")
        embedded.run("poll")
        token = embedded.run("token", "moved").stdout.strip()
        embedded.start("web")
        search = f"posts/?include=content&q={quote('பதிவுகள்')}"
        posts = embedded.everything(search)
        cursor = embedded.call("changes/").json()["cursor"]
        embedded.run("backup", file)
        embedded.kill()

        call_command("restore", file, "--replace")
        moved = api.everything(search)
        assert [post | {"click_url": ""} for post in moved] == [post | {"click_url": ""} for post in posts]
        assert moved
        assert type(api)(token).get("webhooks/")["results"] == []
        assert api.get(f"changes/?since={cursor}")["results"] == []
        requesting.poll_now(Blog.objects.all())
        member().publish(item("New"))
        assert Post.objects.count() == 2
        assert StaffToken.objects.count() == 1

        call_command("backup", file)
        assert "2 blogs and 2 posts" in embedded.run("restore", file, "--replace").stdout


def test_a_backup_is_restored_from_standard_input(file, blog, monkeypatch):
    blog.publish(item("Kept"))
    call_command("backup", file)
    blog.publish(item("Lost"), item("Kept"))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(file.read_bytes())))
    call_command("restore", "-", "--replace")
    assert list(Post.objects.values_list("title", flat=True)) == ["Kept"]
