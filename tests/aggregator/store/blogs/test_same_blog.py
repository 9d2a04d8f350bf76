"""One rule says whether a feed is still the same blog's, and no stranger's feed costs a post."""

import json

import pytest

from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog, Post
from aggregator.rules.identity.addresses import stays_with_blog
from aggregator.store.blogs import editing
from tests.support.commands import command
from tests.support.sites import Reply, ago, item, rss

OWN_WORDS = "What I wrote myself, on the day that I began this blog."
OTHER_WORDS = "Win big tonight at our casino."
RAIN = item("Rain", date=ago(days=5), text=OWN_WORDS)
SPINS = item("Spins", "https://spins.example/1", date=ago(hours=1), text=OTHER_WORDS)


def stock(title, link, guid=None, dated=True):
    return [
        item(title, link, guid=guid, date=ago(days=days) if dated else None, text=text)
        for days, text in ((900, OWN_WORDS), (2, OTHER_WORDS))
    ]


SHARED = {
    "Hello world!": stock("Hello world!", "https://blog.example/hello-world/", "https://blog.example/?p=1"),
    "the same in French": stock(
        "Bonjour tout le monde !", "https://blog.example/bonjour/", "https://blog.example/?p=1"
    ),
    "About": stock("About", "https://blog.example/about/", dated=False),
    "About in Sinhala": stock("මා ගැන", "https://blog.example/me/", dated=False),
    "a theme's sample": [item("Markdown Syntax Guide", date="2019-03-11T08:00:00", text=OWN_WORDS)] * 2,
    "a planet's copy": [RAIN.replace("Rain", "Wind"), RAIN.replace("Rain", "Ann: Wind").replace("myself", "alone")],
}
shared_pages = pytest.mark.parametrize(("own", "theirs"), SHARED.values(), ids=SHARED)


def public(blog):
    return [(post.pk, post.title, post.excerpt) for post in blog.posts]


@shared_pages
def test_a_takeover_is_held_though_it_shares_a_page(blog, own, theirs):
    before = public(blog.publish(RAIN, own))
    blog.publish(SPINS, theirs, name="Casino")
    assert blog.row.status == "held"
    assert blog.row.name == "A blog"
    assert public(blog) == before


@shared_pages
def test_a_redirect_waits_though_it_shares_a_page(blog, site, own, theirs):
    before = public(blog.publish(RAIN, own))
    site.pages["/casino"] = rss(SPINS, theirs, name="Casino")
    blog.answer(Reply(status=301, headers={"Location": "/casino"}))
    assert blog.row.feed_url == blog.url
    assert blog.row.health.moved_to == f"{site.url}/casino"
    assert public(blog) == before


@shared_pages
def test_undoing_a_wrong_feed_restores_what_was_though_it_shares_a_page(blog, site, own, theirs):
    before = public(blog.publish(RAIN, own))
    editing.edit(blog.id, feed_url=f"{site.url}/wrong")
    for words in ("alone", "by myself"):  # the stranger edits it too
        site.pages["/wrong"] = rss(SPINS, theirs.replace("alone", words).replace("big", words), name="Casino")
        assert "Spins" in blog.poll().titles
    editing.edit(blog.id, feed_url=blog.url)
    assert public(blog) == before
    assert public(blog.poll()) == before


@pytest.fixture
def undone(blog, site):
    site.pages["/wrong"] = rss(SPINS, name="Casino", site="https://spins.example/")
    editing.edit(blog.publish(RAIN).id, feed_url=f"{site.url}/wrong")
    editing.edit(blog.poll().id, feed_url=blog.url)
    return blog


def test_admin_says_why_a_stray_is_hidden_and_can_restore_it(undone, admin_client):
    page = f"/admin/aggregator/post/{undone.post('Spins').pk}/"
    assert "given by mistake" in admin_client.get(page + "change/").text
    admin_client.post(page + "do/restore/")
    assert undone.poll().titles == ["Spins", "Rain"]


def test_strays_come_back_when_the_move_is_made_again(undone, site):
    stray = undone.post("Spins")
    editing.edit(undone.id, feed_url=f"{site.url}/wrong")
    assert undone.poll().posts[0] == stray


def test_a_new_platforms_posts_stay_when_its_category_feed_is_chosen(blog, site):
    fresh = [item(title, f"https://new.example/{title}", date=ago(hours=2)) for title in ("Tea", "Cats")]
    site.pages["/new"] = rss(fresh[1], name="Anew", site="https://new.example/")
    site.pages["/new/tea"] = rss(fresh[0], name="Anew: tea", site="https://new.example/")
    blog.publish(RAIN)
    for path in ("/new", "/new/tea"):
        editing.edit(blog.id, feed_url=site.url + path)
        blog.poll()
    assert sorted(blog.titles) == ["Cats", "Rain", "Tea"]


def test_a_blog_that_regains_its_domain_edits_its_own_posts_again(blog):
    blog.publish(RAIN).publish(SPINS, name="Casino").publish(RAIN)
    editing.edit(blog.id, status="active")
    assert blog.publish(RAIN.replace("myself", "alone")).post("Rain").excerpt.startswith("What I wrote alone")


@pytest.fixture
def apply(db, tmp_path):
    def run(rows, *options, fails=False):
        (tmp_path / "list.csv").write_text("\n".join(["id,name,feed", *map(",".join, rows)]))
        return command("apply", tmp_path / "list.csv", *options, fails=fails)

    return run


@pytest.mark.parametrize("is_a_feed", [False, True])
def test_correcting_a_mistyped_address_keeps_an_archive(apply, site, tmp_path, is_a_feed):
    site.pages["/ann"] = site.pages["/right"] = rss(RAIN)
    site.pages["/typo"] = rss(SPINS, name="Casino", site="https://spins.example/") if is_a_feed else Reply(status=404)
    archive = [{"feed_url": f"{site.url}/typo", "title": f"Old {n}", "published_at": "2015-01-01"} for n in range(30)]
    (tmp_path / "archive").write_text("\n".join(map(json.dumps, archive)))
    for path in ("/ann", "/typo", "/right"):
        apply([("ann", "Ann", site.url + path)])
        poll_due()
        if path == "/typo":
            command("load", tmp_path / "archive")
    assert Post.objects.public().count() == 31


@pytest.fixture
def community(site):
    def rows(*names, key=lambda number, name: str(number)):
        for name in names:
            link = f"https://{name}.example/"
            site.pages[f"/{name}"] = rss(item(f"By {name}", f"{link}1"), name=name, site=link)
        return [(key(number, name), name, f"{site.url}/{name}") for number, name in enumerate(names, 1)]

    return rows


def test_a_newcomer_in_a_leavers_row_is_another_blog(apply, community):
    apply(community("ann", "bo", "cy", "di", "ed"))
    poll_due()
    assert "1 added, 0 changed, 1 hidden" in apply(community("ann", "bo", "flo", "di", "ed"))
    poll_due()
    assert Post.objects.get(title="By cy").blog.name == "cy"


@pytest.mark.parametrize("key", [lambda number, name: str(number), lambda number, name: f"m{number}"])
def test_another_communitys_list_is_refused(apply, community, key):
    apply(community("ann", "bo", "cy", key=key))
    before = list(Blog.objects.values_list("name", "feed_url", "status"))
    assert "3 of the list's 3" in apply(community("xi", "yo", "zu", key=key), fails=True)
    assert list(Blog.objects.values_list("name", "feed_url", "status")) == before


def test_a_blog_that_only_a_key_moves_to_a_strangers_feed_is_held(apply, community, api):
    apply(community("ann", key=lambda *_: "first"))
    poll_due()
    assert "by its key alone" in apply(community("flo", key=lambda *_: "first"), "--force")
    poll_due()
    assert Blog.objects.get().status == "held"
    assert api.titles() == ["By ann"]


@pytest.mark.parametrize(
    ("old", "new", "stays"),
    [
        ("a.example/feed", "a.example/blog/atom.xml", True),
        ("a.example/?feed=rss2", "www.a.example/feed/", True),
        ("a.example/feeds/posts/default", "a.example/feeds/posts/default/-/tea", True),
        ("h.example/feed/@m", "h.example/@m/tagged/tea.rss", True),
        ("h.example/~m/rss.xml", "h.example/~m/atom.xml", True),
        ("h.example/feed/@m", "h.example/feed/@a", False),
        ("h.example/feed/@m", "h.example/feed", False),
        ("h.example/feed/@m", "h.example/feed/@m/../@a", False),
        ("h.example/feed/@m", "h.example/feed/@m/%2e%2e/@a", False),
        ("h.example/feed/@m", "h.example/feed/@a?from=@m", False),
        ("h.example/users/m.rss", "h.example/users/a.rss", False),
        ("h.example/feed/7", "h.example/feed/8", False),
        ("h.example/rss?user=m", "h.example/rss?user=m&user=a", False),
        ("m.h.example/feed", "a.h.example/feed", False),
    ],
)
def test_on_a_shared_host_a_blog_is_its_host_and_its_path(old, new, stays):
    assert stays_with_blog(f"https://{old}", f"https://{new}") == stays
