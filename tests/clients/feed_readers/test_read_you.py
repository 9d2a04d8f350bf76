"""Tests what only Read You does. read_you.py names the source files that its stand-in follows."""

from tests.clients.feed_readers.planet import COAST, FOLDER, HILL
from tests.clients.feed_readers.read_you import ReadYou
from tests.support.sites import ago, item


def test_read_you_is_not_sent_a_bookmark_from_a_muted_blog_which_its_database_would_refuse(planet, reader, open_app):
    planet.bookmark("Rain", saved=True)
    planet.bookmark("Waves", saved=True)
    reader.expect(204, "PUT", f"me/muted/{planet.coast.id}/")
    assert open_app(ReadYou).titles(starred=True) == ["Rain"]


def test_read_you_loses_no_word_of_a_title_that_looks_like_html(blog, open_app):
    blog.publish(item("Why &lt;div&gt; is overused", "https://blog.example/div", date=ago(hours=1)))
    assert blog.titles == ["Why <div> is overused"]
    assert open_app(ReadYou).titles() == ["Why \N{FULLWIDTH LESS-THAN SIGN}div> is overused"]


def test_read_you_refreshes_one_feed(planet, open_app):
    app = open_app(ReadYou)
    planet.publish_late_post()
    app.refresh_feed(app.feed_id(COAST))
    assert app.ids("Late") == []
    app.refresh_feed(app.feed_id(HILL))
    assert app.titles(read=False) == ["Late", "Rain", "Tea", "Waves"]


def test_read_you_may_add_a_folder_and_mutes_the_blogs_of_one_that_it_deletes(planet, open_app):
    app = open_app(ReadYou)
    app.add_folder("Mine")
    app.delete_folder(FOLDER)
    app.sync()
    assert planet.muted_ids() == [planet.hill.id]
    assert app.folders_by_feed() == {COAST: []}
