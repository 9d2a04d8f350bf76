"""Tests what only Capy Reader does. capy.py names the source files that its stand-in follows."""

from tests.clients.feed_readers.capy import Capy
from tests.clients.feed_readers.planet import COAST, FOLDER, HILL


def test_capy_gets_read_posts_when_their_folder_or_its_view_of_today_is_refreshed(planet, open_app):
    planet.mark("Tea", read=True)
    planet.mark("Waves", read=True)
    app = open_app(Capy)
    assert app.titles() == ["Rain"]
    app.refresh_folder(FOLDER)
    assert app.titles(read=True) == ["Tea"]
    app.refresh_today()
    assert app.titles(read=True) == ["Tea", "Waves"]


def test_capy_may_edit_a_feed_and_has_the_sites_name_and_folder_back_at_its_next_sync(planet, open_app):
    app = open_app(Capy)
    app.edit_feed(app.feed_id(HILL), "Ups & downs", "Mine")
    app.sync()
    assert app.folders_by_feed() == {HILL: [FOLDER], COAST: []}
