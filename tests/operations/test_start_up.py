"""Tests what start-up makes of a database or a Redis that is not as it should be."""

import json
import os
import shutil
import uuid
from urllib.parse import urlsplit

import psycopg
import pytest
import trustme
from django.core.management import CommandError
from django.db import connection

from aggregator.operations import startup
from aggregator.operations.migration_lock import TRY_LOCK
from tests.support.instances import Instance, new_database
from tests.support.servers import PGBOUNCER, PgBouncer, Postgres, Redis, free_port

needs_redis = pytest.mark.skipif(not shutil.which("redis-server"), reason="needs Redis")


def refusal(blogwire, *command):
    done = blogwire.run(*command, check=False)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def as_superuser(sql):
    with psycopg.connect(os.environ["TEST_DATABASE_URL"], autocommit=True) as session:
        session.execute(sql)


@pytest.fixture
def name():
    return f"blogwire_{uuid.uuid4().hex[:12]}"


@pytest.mark.production
@pytest.mark.parametrize(("encoding", "command"), [("SQL_ASCII", "export"), ("LATIN1", "migrate")])
def test_a_database_that_is_not_in_utf_8_is_refused(tmp_path, name, encoding, command):
    as_superuser(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
    address = urlsplit(os.environ["TEST_DATABASE_URL"])._replace(path=name).geturl()
    said = refusal(Instance(tmp_path, DATABASE_URL=address), command)
    assert f"DATABASE_URL cannot be used: its encoding is {encoding}" in said


@pytest.mark.production
def test_a_user_who_may_not_create_tables_is_told_the_grant_that_cures_it(tmp_path, name):
    as_superuser(f"CREATE ROLE {name} LOGIN")
    database = new_database(os.environ["TEST_DATABASE_URL"])
    blogwire = Instance(tmp_path, DATABASE_URL=database.replace("postgres@", f"{name}@"))
    with psycopg.connect(database, autocommit=True) as owner:
        owner.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")  # as it is by default from PostgreSQL 15 on
        said = refusal(blogwire, "token", "any")
        assert "DATABASE_URL" in said
        owner.execute(said.rpartition("run there: ")[2])
    assert blogwire.run("token", "any").stdout.startswith("bw_")


@pytest.mark.production
def test_a_postgresql_that_is_too_old_is_refused_with_the_least_version(transactional_db, monkeypatch):
    monkeypatch.setattr(connection, "pg_version", 130021)
    monkeypatch.setattr("django.db.backends.base.base.RAN_DB_VERSION_CHECK", set())
    connection.close()
    with pytest.raises(CommandError, match="DATABASE_URL cannot be used: PostgreSQL 14 or later is required"):
        startup.prepare()


def test_an_option_that_postgresql_does_not_know_is_named(tmp_path):
    address = f"postgresql://user@127.0.0.1:{free_port()}/blogwire?schema=public"
    said = refusal(Instance(tmp_path, DATABASE_URL=address), "export")
    assert 'DATABASE_URL cannot be used: invalid connection option "schema"' in said


def test_a_file_that_is_no_sqlite_database_is_named(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/blogwire.sqlite3").write_text("This is no database. " * 100)
    assert "BLOGWIRE_DATA_DIR cannot be used" in refusal(Instance(tmp_path), "export")


def test_start_up_waits_for_another_process_that_is_setting_up_a_new_sqlite_file(tmp_path):
    start_second = """
import sqlite3, threading, time
from django.db import connection
from aggregator.operations import startup

def set_up_the_file():
    with startup.migration_lock(), sqlite3.connect(connection.settings_dict["NAME"]) as first:
        first.execute("BEGIN IMMEDIATE")  # A change of journal mode holds this lock too, but only for a moment.
        is_writing.set()
        time.sleep(1)

is_writing = threading.Event()
threading.Thread(target=set_up_the_file).start()
is_writing.wait()
startup.prepare()
print(*connection.cursor().execute("PRAGMA journal_mode").fetchone())
"""
    assert Instance(tmp_path).run("shell", "-v0", "-c", start_second).stdout == "wal\n"


@pytest.mark.embedded  # PostgreSQL does so by default
def test_sqlite_puts_each_commit_on_the_disk_before_it_returns(db):
    full = 2
    assert connection.cursor().execute("PRAGMA synchronous").fetchone() == (full,)


@pytest.mark.production
@pytest.mark.skipif(not PGBOUNCER, reason="needs pgbouncer")
def test_the_migration_lock_outlasts_a_server_and_a_pooler_that_end_idle_transactions(tmp_path, cleanup):
    postgres = cleanup.enter_context(Postgres())
    with psycopg.connect(postgres.url, autocommit=True) as session:
        session.execute("ALTER ROLE postgres SET idle_in_transaction_session_timeout = 100")
    bouncer = cleanup.enter_context(PgBouncer(postgres, idle_transaction_timeout=1.5))
    long_migration = f"""
from django.db import connection
from aggregator.operations.migration_lock import migration_lock
with migration_lock(), connection.cursor() as cursor:
    cursor.execute("SELECT pg_sleep(2.5)")
    print("Another process gets the lock:", *cursor.execute("{TRY_LOCK}").fetchone())
"""
    done = Instance(tmp_path, DATABASE_URL=bouncer.before(postgres.url)).run("shell", "-v0", "-c", long_migration)
    assert done.stdout == "Another process gets the lock: False\n"


@pytest.fixture
def tls_redis(tmp_path, cleanup):
    """Returns the address of a Redis whose authority is in ca.pem."""
    authority = trustme.CA()
    port = free_port()
    pem = tmp_path / "redis.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    tls = ("--tls-port", port, "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no")
    cleanup.enter_context(Redis(*tls))
    return f"rediss://127.0.0.1:{port}/0"


@needs_redis
@pytest.mark.parametrize("options", ["ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs=ca.pem", "ssl_cert_reqs=CERT_NONE"])
def test_celerys_spelling_of_tls_options_serves_the_cache_and_the_queue(tmp_path, tls_redis, options):
    use_both = """
from django_redis import get_redis_connection
from backend.celery import app
app.send_task("tasks.polling.poll_due_blogs")
print(get_redis_connection().llen("polling"))
"""
    assert Instance(tmp_path, REDIS_URL=f"{tls_redis}?{options}").run("shell", "-v0", "-c", use_both).stdout == "1\n"


@needs_redis
def test_a_redis_whose_certificate_is_not_trusted_stops_start_up(tmp_path, tls_redis):
    assert "REDIS_URL cannot be used" in refusal(Instance(tmp_path, REDIS_URL=tls_redis), "beat")


@needs_redis
@pytest.mark.parametrize(("login", "number"), [(":hunter2@", 0), ("", 0), (":sesame@", 99)])
def test_a_redis_that_refuses_the_password_or_the_number_stops_start_up(tmp_path, cleanup, login, number):
    redis = cleanup.enter_context(Redis("--requirepass", "sesame"))
    said = refusal(Instance(tmp_path, REDIS_URL=f"redis://{login}127.0.0.1:{redis.port}/{number}"), "worker")
    assert "REDIS_URL cannot be used" in said
    assert "hunter2" not in said


@pytest.mark.production
def test_web_starts_and_serves_while_redis_is_down(serve):
    assert serve(REDIS_URL=f"redis://127.0.0.1:{free_port()}/0").call("posts/").status == 200


@pytest.mark.deployment
def test_a_site_that_starts_in_another_time_zone_counts_its_months_again(instance, tmp_path):
    post = {"feed_url": "https://blog.example/feed", "url": "https://blog.example/1", "title": "Late"}
    archive = tmp_path / "posts.jsonl"
    archive.write_text(json.dumps(post | {"published_at": "2024-11-30T20:00:00Z"}))
    site = instance()
    site.run("load", "--add", archive)
    site.environment["BLOGWIRE_TIME_ZONE"] = "Asia/Colombo"
    site.start("web")
    assert [month["month"] for month in site.everything("archive/")] == ["2024-12"]
