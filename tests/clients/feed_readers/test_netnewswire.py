"""Tests what only NetNewsWire does. netnewswire.py names the source files that its stand-in follows."""

from tests.clients.feed_readers.netnewswire import NetNewsWire
from tests.clients.feed_readers.planet import COAST, FOLDER, HILL


def test_netnewswire_finds_a_late_post_by_its_arrival_even_if_it_was_read_elsewhere(planet, open_app):
    app = open_app(NetNewsWire)
    planet.publish_late_post()
    planet.mark("Late", read=True)
    app.sync()
    assert app.titles(read=True) == ["Late"]


def test_netnewswire_may_rename_a_feed_and_a_folder_and_has_the_sites_names_back_at_its_next_sync(planet, open_app):
    app = open_app(NetNewsWire)
    app.rename_feed(app.feed_id(HILL), "Ups & downs")
    app.rename_folder(FOLDER, "Food + drink")
    app.sync()
    assert app.folders_by_feed() == {HILL: [FOLDER], COAST: []}
