"""Writes that wait in the connection until the next trip."""

from contextlib import suppress

import pytest
from django.db import IntegrityError, connection, connections, transaction

from aggregator.core.db.bulk_rows import insert_values
from aggregator.models import Job
from aggregator.store.posts import indexing

pytestmark = [pytest.mark.production, pytest.mark.usefixtures("transactional_db")]


def add(name):
    insert_values(Job, [{"name": name, "state": {"100%": "'; --"}}])


def names():
    return set(Job.objects.filter(name__in="abcd").values_list("name", flat=True))


def test_they_are_seen_kept_and_dropped_as_if_they_had_been_sent_at_once():
    with transaction.atomic():
        add("a")
        with suppress(ZeroDivisionError), transaction.atomic():
            add("b")
            raise ZeroDivisionError
        assert names() == {"a"}
        add("c")
    with suppress(ZeroDivisionError), transaction.atomic():
        add("d")
        raise ZeroDivisionError
    connection.close()
    assert names() == {"a", "c"}
    assert Job.objects.get(name="c").state == {"100%": "'; --"}


def test_one_that_fails_at_the_commit_takes_the_others_with_it():
    with pytest.raises(IntegrityError), transaction.atomic():
        for name in "abb":
            add(name)
    add("c")
    connection.close()
    assert names() == {"c"}


def test_a_cursor_that_was_opened_earlier_is_in_the_transaction_and_sees_them():
    with connection.cursor() as cursor, suppress(ZeroDivisionError), transaction.atomic():
        add("a")
        cursor.execute("UPDATE aggregator_job SET name = 'b' WHERE name = 'a'")
        assert names() == {"b"}
        raise ZeroDivisionError
    assert names() == set()


def test_settings_for_many_posts_last_only_as_long_as_each_transaction(monkeypatch):
    def pending_list():
        with connection.cursor() as cursor:
            return cursor.execute("SHOW gin_pending_list_limit").fetchone()[0]

    monkeypatch.setattr(connections["default"], "local_settings", {})
    indexing.expect_many()
    with transaction.atomic():
        assert pending_list() == "16MB"
    assert pending_list() == "4MB", "behind a pooler, the session is everybody's"
