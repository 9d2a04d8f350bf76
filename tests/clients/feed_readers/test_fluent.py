"""Tests what only Fluent Reader does. fluent.py names the source files that its stand-in follows."""

import json

import pytest

from tests.clients.feed_readers.fluent import Fluent
from tests.clients.feed_readers.planet import HILL, backdate_arrivals
from tests.clients.feed_readers.stand_in import API, READING_LIST
from tests.support.sites import ago


def test_fluent_finds_a_post_that_arrived_in_the_same_second_as_its_newest_though_it_rounds_up(planet, open_app):
    second = ago(minutes=1)
    backdate_arrivals(second.replace(microsecond=700_000))
    app = open_app(Fluent)
    planet.publish_late_post()
    backdate_arrivals(second.replace(microsecond=900_000))
    app.sync()
    assert app.titles() == ["Late", "Rain", "Tea", "Waves"]


def test_fluent_marks_a_whole_feed_read(planet, open_app):
    app = open_app(Fluent)
    app.mark_feeds_read([app.feed_id(HILL)])
    assert planet.unread_titles() == ["Waves"]


def test_fluent_cannot_take_a_refusal_for_an_empty_list_though_it_ignores_the_status(reader, open_app):
    app = open_app(Fluent)
    reader.expect(204, "DELETE", "me/app-password/")
    url = f"{app.base}{API}stream/items/ids?output=json&s={READING_LIST}&n=1000"
    answer = app.network.send("GET", url, app.authorization(), b"", app.timeout_seconds)
    assert answer.status == 401
    with pytest.raises(json.JSONDecodeError):
        answer.json()
