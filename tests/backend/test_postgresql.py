"""Our PostgreSQL backend, and the bulk writes that run on it."""

import pytest
from django.db import DatabaseError, IntegrityError, connection, connections, transaction

from aggregator.core.db.bulk_rows import insert_values
from aggregator.core.db.deferred import Deferred
from aggregator.models import Job
from aggregator.store.posts import indexing

pytestmark = [pytest.mark.production, pytest.mark.usefixtures("transactional_db")]


def add(name, state=None):
    insert_values(Job, [{"name": name, "state": state or {"100%": "'; --"}}])


def stored_names():
    connection.close()  # only what was committed is left
    return set(Job.objects.filter(name__in="abc").values_list("name", flat=True))


def test_a_write_fails_where_it_is_made():
    with transaction.atomic():
        add("a")
        with pytest.raises(IntegrityError), transaction.atomic():
            add("a")
        add("b")
    assert stored_names() == {"a", "b"}
    assert Job.objects.get(name="b").state == {"100%": "'; --"}


def test_a_value_is_written_as_it_was_at_the_call():
    state = {"count": 1}
    with transaction.atomic():
        add("a", state)
        state["count"] = 2
    assert Job.objects.get(name="a").state == {"count": 1}


def test_a_transaction_that_fails_to_begin_leaves_a_connection_that_commits(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(connections["default"], "local_settings", {"no_such_setting": "1"})
        with pytest.raises(DatabaseError), transaction.atomic():
            add("a")
    with transaction.atomic():
        add("b")
    add("c")
    assert stored_names() == {"b", "c"}


def test_settings_for_many_posts_last_only_as_long_as_each_transaction(monkeypatch):
    def pending_list():
        with connection.cursor() as cursor:
            return cursor.execute("SHOW gin_pending_list_limit").fetchone()[0]

    monkeypatch.setattr(connections["default"], "local_settings", {})
    indexing.prepare_for_bulk_indexing()
    with transaction.atomic():
        assert pending_list() == "16MB"
    assert pending_list() == "4MB", "behind a pooler, the session is everybody's"


def test_a_write_that_never_waits_leaves_the_transaction_around_it_free_to_wait():
    with transaction.atomic(), connection.cursor() as cursor:
        Deferred(add)("a")
        assert cursor.execute("SHOW lock_timeout").fetchone() == ("0",)
        assert cursor.execute("SHOW synchronous_commit").fetchone() == ("on",)
    assert stored_names() == {"a"}
