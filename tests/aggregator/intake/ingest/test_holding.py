"""Spam waits for a person."""

import pytest

from aggregator.intake.ingest.poll_log import MAX_NOTES
from aggregator.intake.polling.deletions import check_missing_posts
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Change, Post
from aggregator.models.transitions import Event
from aggregator.store.blogs import editing
from aggregator.store.posts import moderating
from tests.support.sites import ago, item, rss

ENGLISH = "Cut just above an outward bud, and take out any wood that crosses the middle."
FRENCH = "Achetez la coque au meilleur prix, avec la livraison gratuite partout dans le pays."
OWN = [item(f"Roses {n}", guid=str(n), date=ago(days=9 + n), text=ENGLISH) for n in range(2)]


def spam(count, start=0):
    return [item(f"Coque {n}", date=ago(hours=1), text=FRENCH) for n in range(start, start + count)]


def seen(api):
    blogs = [
        {name: blog[name] for name in ("name", "url", "description", "language", "post_count")}
        for blog in api.everything("blogs/")
    ]
    return api.everything("posts/?include=content"), blogs


@pytest.mark.parametrize(
    "items",
    [spam(1), [item("Coque", "https://blog.example/roses-0", guid="0", text=FRENCH)]],
    ids=["new posts on the same domain", "other words under an old guid and link"],
)
def test_a_new_name_with_no_known_post_holds_the_blog(blog, api, items):
    before = blog.publish(*OWN) and seen(api)
    assert blog.publish(*items, name="Coques").row.status == "held"
    assert seen(api) == before


def test_a_feed_whose_label_is_mended_is_not_taken_for_another(blog):
    feed = rss(item("අද උදේ", "https://blog.example/1", guid="1", date=ago(days=2), text="ගමට ගියා"), name="සටහන්")
    blog.answer(feed.replace("UTF-8", "ISO-8859-1").encode()).answer(feed)
    assert (blog.row.status, blog.titles) == ("active", ["අද උදේ"])


def test_a_held_blog_alters_nothing_public_until_it_is_released(blog, api, staff, site):
    doomed = item("Doomed", f"{site.url}/doomed", date=ago(days=2))
    blog.publish(doomed, *OWN).publish(*OWN)
    assert staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"status": "held"})["status"] == "held"
    before, head = seen(api), Change.objects.latest("pk")
    edited = item("Roses 0", guid="0", date=ago(days=9), text="Rewritten.")
    blog.publish(item("New"), edited, OWN[1], name="Renamed", site="https://other.example/").poll()
    assert check_missing_posts() == 0
    assert (seen(api), Change.objects.latest("pk")) == (before, head)

    editing.decide(blog.id, Event.RELEASE)
    assert blog.poll().post("Roses 0").excerpt == "Rewritten."
    assert "New" in blog.titles
    assert (blog.row.status, blog.row.name) == ("active", "Renamed")


def test_a_held_post_follows_an_edit_and_its_undoing(blog, staff):
    blog.publish(*OWN)
    staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"status": "held"})
    date = ago(hours=1)
    for text in ("Buds.", "Thorns.", "Buds."):
        blog.publish(item("New", guid="new", date=date, text=text), *OWN)
        assert blog.row.posts.held().get().excerpt == text


def test_a_burst_in_a_new_language_is_held_and_its_blog_goes_on(blog, api):
    own_news = item("More roses", date=ago(hours=2), text=ENGLISH)
    blog.publish(*OWN).publish(*spam(12), item("Pas cher"), own_news, *OWN)
    assert (blog.row.status, blog.row.language, blog.titles) == ("active", "en", ["More roses", "Roses 0", "Roses 1"])
    assert "never used" in str(api.get(f"blogs/{blog.id}/polls/"))
    assert "Coque" not in str(api.get(f"blogs/{blog.id}/polls/"))

    blog.publish(*spam(13), item("Yet more", text=ENGLISH), own_news, *OWN)
    assert (blog.row.posts.held().count(), blog.row.language, len(blog.titles)) == (14, "en", 4)
    moderating.apply_to_posts(blog.row.posts.held(), Event.HIDE)
    assert len(blog.publish(*spam(1, 20), *OWN).titles) == 4, "what follows hidden spam is held too"
    moderating.apply_to_posts(blog.row.posts.held(), Event.RELEASE)
    assert len(blog.publish(*spam(6, 30), *OWN).titles) == 11, "an admin has vouched for the language"


@pytest.mark.parametrize(
    "polls",
    [
        [OWN, spam(4)],
        [OWN, spam(1), spam(9)],
        [OWN + spam(9)],
        [OWN, [item(f"Rose {n}", text=ENGLISH) for n in range(30)]],
    ],
    ids=["a few", "a language that it has used", "a first import", "many in its own"],
)
def test_what_is_in_character_is_not_held(blog, polls):
    for items in polls:
        blog.publish(*items, *OWN)
    assert not Post.objects.not_public()


def test_a_post_that_is_put_behind_a_password_is_withdrawn_until_it_is_opened(blog, api):
    form = '<form action="/wp-login.php?action=postpass"><p>Mot de passe</p><input name="post_password"></form>'
    locked = item("Protégé", "https://blog.example/roses-0", guid="0", text=form)
    post = blog.publish(*OWN).post("Roses 0")
    assert blog.publish(locked, item("Never open", text=form), OWN[1]).titles == ["Roses 1"]
    assert str(api.get(f"blogs/{blog.id}/polls/")).count("behind a password") == 2
    assert blog.publish(*OWN).posts[0] == post


@pytest.mark.parametrize(("state", "event"), [("held", Event.RELEASE), ("retracted", Event.REINSTATE)])
def test_a_post_that_was_locked_while_out_of_view_is_withdrawn_when_it_returns(blog, state, event):
    post = blog.publish(*OWN).post("Roses 0")
    moderating.apply_to_post(post.pk, Event.RETRACT)
    Post.objects.filter(pk=post.pk).update(state=state)
    form = '<form action="/wp-login.php?action=postpass"><input name="post_password"></form>'
    blog.publish(item("Protégé", "https://blog.example/roses-0", guid="0", text=form), OWN[1])
    moderating.apply_to_post(post.pk, event)
    poll_due()
    assert blog.titles == ["Roses 1"]


def test_entries_that_are_skipped_at_every_poll_do_not_crowd_a_new_post_out_of_the_log(blog, api, settings):
    settings.KEEP_POSTS_DAYS = 30
    expired = [item(f"Old {n}", date=ago(days=90 + n)) for n in range(MAX_NOTES)]
    blog.publish(*OWN, *expired).publish(item("News"), *OWN, *expired)
    poll = api.get(f"blogs/{blog.id}/polls/")["results"][0]
    assert poll["result"] == "changed"
    assert [note["action"] for note in poll["entries"]] == ["skipped"] * (MAX_NOTES - 1) + ["added"]
