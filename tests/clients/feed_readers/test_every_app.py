"""Takes each stand-in through what every feed reader does. Each app's own habits are tested in a file of its own."""

import pytest

from aggregator.store.credentials import new_reader
from tests.clients.feed_readers.capy import Capy
from tests.clients.feed_readers.fluent import Fluent
from tests.clients.feed_readers.netnewswire import NetNewsWire
from tests.clients.feed_readers.network import InProcess, OverHttp
from tests.clients.feed_readers.planet import COAST, FOLDER, HILL, RAIN_TEXT, backdate_arrivals
from tests.clients.feed_readers.read_you import ReadYou, ReadYouAsGoogleReader
from tests.clients.feed_readers.reeder import Reeder
from tests.clients.feed_readers.stand_in import FeedNotFound, Refused
from tests.support.sites import ago, item

APPS = [NetNewsWire, Capy, ReadYou, Fluent, Reeder]
APPS_THAT_EDIT_FEEDS = [NetNewsWire, Capy, ReadYou, Reeder]


@pytest.mark.parametrize("stand_in", APPS)
def test_an_app_gets_folders_feeds_and_whole_posts_and_later_finds_a_post_with_an_old_date(stand_in, planet, open_app):
    app = open_app(stand_in)
    assert app.folders_by_feed() == {HILL: [FOLDER], COAST: []}
    assert app.titles(read=False, starred=False) == ["Rain", "Tea", "Waves"]
    rain = app.article("Rain")
    assert rain.feed == app.feed_id(HILL)
    assert rain.link == "https://blog.example/rain"
    assert rain.text == RAIN_TEXT
    assert rain.published == planet.rain_date.timestamp()

    planet.publish_late_post()
    app.sync()
    assert app.titles(read=False) == ["Late", "Rain", "Tea", "Waves"]


@pytest.mark.parametrize("stand_in", [*APPS, ReadYouAsGoogleReader])
def test_read_marks_and_stars_pass_both_ways_between_an_app_and_the_site(stand_in, planet, open_app):
    app = open_app(stand_in)
    app.set_read(app.ids("Rain", "Tea"), True)
    app.set_starred(app.ids("Rain", "Waves"), True)
    assert planet.unread_titles() == ["Waves"]
    assert planet.saved_titles() == ["Rain", "Waves"]

    planet.mark("Tea", read=False)
    planet.mark("Waves", read=True)
    planet.bookmark("Tea", saved=True)
    planet.bookmark("Waves", saved=False)
    app.sync()
    assert app.titles(read=True) == ["Rain", "Waves"]
    assert app.titles(starred=True) == ["Rain", "Tea"]

    app.set_read(app.ids("Rain"), False)
    app.set_starred(app.ids("Rain"), False)
    assert planet.unread_titles() == ["Rain", "Tea"]
    assert planet.saved_titles() == ["Tea"]


@pytest.mark.parametrize("stand_in", APPS_THAT_EDIT_FEEDS)
def test_an_app_removes_a_member_and_adds_it_again_but_cannot_add_a_stranger(stand_in, planet, site, open_app):
    app = open_app(stand_in)
    app.unsubscribe(app.feed_id(COAST))
    app.sync()
    assert planet.muted_ids() == [planet.coast.id]
    assert app.folders_by_feed() == {HILL: [FOLDER]}

    app.subscribe(planet.coast.url)
    app.sync()
    assert planet.muted_ids() == []
    assert app.folders_by_feed() == {HILL: [FOLDER], COAST: []}
    assert app.titles() == ["Rain", "Tea", "Waves"]

    with pytest.raises(FeedNotFound):
        app.subscribe(f"{site.url}/stranger")


@pytest.mark.parametrize("stand_in", APPS)
def test_an_app_is_shut_out_once_its_password_has_ended_and_let_in_by_a_new_one(stand_in, blog, reader, open_app):
    app = open_app(stand_in)
    reader.expect(204, "DELETE", "me/app-password/")
    blog.publish(item("Rain", date=ago(hours=1)))
    for step in (app.sync, app.sign_in):
        with pytest.raises(Refused) as refusal:
            step()
        assert refusal.value.status == 401

    app.password = reader.post("me/app-password/")["password"]
    app.sign_in()
    app.sync()
    assert app.titles() == ["Rain"]


def test_every_app_signs_in_with_or_without_freshrss_s_path_and_a_last_slash(reader):
    account = reader.post("me/app-password/")
    for stand_in in APPS:
        for after_address in ("", "/", "/api/greader.php", "/api/greader.php/"):
            app = stand_in(InProcess(), account["url"] + after_address, account["username"], account["password"])
            app.sign_in()
            assert app.get("reader/api/0/user-info").json()["userName"] == account["username"]


def test_every_app_can_store_a_post_with_no_title_no_link_or_no_text(member, open_app):
    no_title = item(None, "https://blog.example/1", text="Only words.", date=ago(hours=1))
    no_link = item("No link", None, guid="2", text="Some words.", date=ago(hours=2))
    no_text = item("No text", date=ago(hours=3))
    member(name="", site="").publish(no_title, no_link, no_text)
    for stand_in in APPS:
        articles = open_app(stand_in).articles.values()
        assert len(articles) == 3, stand_in
        assert all(article.link for article in articles), stand_in


@pytest.mark.embedded
def test_every_app_syncs_and_marks_more_than_a_thousand_posts_over_http(serve, member):
    """Each app then has to turn pages, fill its largest batches, and send at once as many requests as it does."""
    for name, hours in [("hill", 2), ("coast", 1)]:
        posts = [item(f"{name} {number}", text=f"Day {number}.", date=ago(days=1)) for number in range(510)]
        member(name=name).publish(*posts)
        backdate_arrivals(ago(hours=hours))
    web = serve()
    for stand_in in APPS:
        token = new_reader()
        account = web.call("me/app-password/", method="POST", token=token).json()
        app = stand_in(OverHttp(), account["url"], account["username"], account["password"])
        app.fetch_limit = 1500  # Only Fluent Reader has this setting.
        app.sign_in()
        app.sync()
        assert len(app.titles(read=False)) == 1020, stand_in

        app.set_read(app.articles.keys() - app.ids("hill 7"), True)
        app.sync()
        assert app.titles(read=False) == ["hill 7"], stand_in
        assert [post["title"] for post in web.everything("posts/?unread=true", token)] == ["hill 7"], stand_in
