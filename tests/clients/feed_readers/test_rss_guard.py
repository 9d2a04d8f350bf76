"""Syncs a real feed reader with a real web process, through the Google Reader API."""

import pytest

from tests.clients.feed_readers.planet import COAST, FOLDER, HILL, RAIN_TEXT
from tests.clients.feed_readers.rss_guard import PROGRAM, RssGuard

pytestmark = [pytest.mark.embedded, pytest.mark.skipif(not PROGRAM, reason="needs RSS Guard")]

MARK_WAVES = """
function filterMessage() {
  if (msg.title === "Waves") {
    msg.isRead = true;
    msg.isImportant = true;
  }
  return MessageObject.Accept;
}
"""
FEEDS_AND_FOLDERS = "SELECT Feeds.title, Categories.title FROM Feeds LEFT JOIN Categories ON category = Categories.id"
RAIN = """
SELECT Feeds.title, url, Messages.date_created / 1000, contents
FROM Messages JOIN Feeds ON feed = Feeds.custom_id WHERE Messages.title = 'Rain'
"""


def test_rss_guard_gets_folders_feeds_and_posts_and_shares_read_marks_and_stars(serve, planet, reader, cleanup):
    web = serve()
    account = web.call("me/app-password/", method="POST", token=reader.token).json()
    app = RssGuard(web.url, cleanup)
    app.add_account(account["url"], account["username"], account["password"])
    assert dict(app.sql(FEEDS_AND_FOLDERS)) == {HILL: FOLDER, COAST: None}

    planet.mark("Tea", read=True)
    planet.bookmark("Rain", saved=True)
    app.add_filter(MARK_WAVES)
    app.sync()
    assert app.titles() == ["Rain", "Tea", "Waves"]
    assert app.sql(RAIN) == [(HILL, "https://blog.example/rain", planet.rain_date.timestamp(), RAIN_TEXT)]
    assert app.titles("is_read") == ["Tea", "Waves"]
    assert app.titles("is_important") == ["Rain", "Waves"]

    planet.publish_late_post()
    planet.mark("Tea", read=False)
    planet.mark("Rain", read=True)
    planet.bookmark("Rain", saved=False)
    app.sync()
    assert app.titles("NOT is_read") == ["Late", "Tea"]
    assert app.titles("is_important") == ["Waves"]
    assert planet.unread_titles() == ["Late", "Tea"]
    assert planet.saved_titles() == ["Waves"]
    assert [(url, status) for url, status in app.proxy.answers if status != 200] == []
