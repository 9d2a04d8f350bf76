import json
from datetime import UTC, datetime, timedelta

import feedparser
import pytest
from selectolax.lexbor import LexborHTMLParser

from aggregator.queries.listings import posts
from aggregator.store.blogs import editing
from tests.support.commands import command
from tests.support.sites import item

NASTY = '"><script>alert(1)</script>{{ site }}'


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "site"


@pytest.fixture
def archive(member):
    start = datetime(2020, 1, 20, tzinfo=UTC)
    items = [item(f"Post {n}", date=start + timedelta(days=n), text=f"<p>Text {n}</p>") for n in range(45)]
    return member().publish(*items, item("Undated")), items


def page(path):
    return LexborHTMLParser(path.read_text())


def stamps(folder):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.iterdir()}


def test_older_links_lead_through_every_post_and_no_link_leaves_the_folder_or_dangles(archive, folder, member):
    member().publish(archive[1][3])  # a copy
    command("publish", folder)
    titles = []
    link = "index.html"
    while link:
        name, _, anchor = link.partition("#")
        articles = page(folder / name).css("article")
        start = [article.id for article in articles].index(anchor) if anchor else 0
        titles += [article.css_first("h2").text() for article in articles[start:]]
        older = page(folder / name).css_first("a[rel=next]")
        link = older.attributes["href"] if older else ""
    assert titles == [*(f"Post {n}" for n in reversed(range(45))), "Undated"]
    links = {node.attributes["href"] for path in folder.glob("*.html") for node in page(path).css("[href]")}
    own = {link.partition("#")[0] for link in links if ":" not in link} - {""}
    assert own == {path.name for path in folder.iterdir()} - {".blogwire-files"}


def test_only_the_files_whose_content_changes_are_replaced(archive, folder):
    blog, items = archive
    command("publish", folder)
    before = stamps(folder)
    assert " 0 written" in command("publish", folder)
    assert stamps(folder) == before
    blog.publish(item("Later", date="2020-03-20T08:00:00"), *items)
    command("publish", folder)
    changed = {name for name, stamp in stamps(folder).items() if stamp[0] != before[name][0]}
    assert changed == {"index.html", "2020-03.html", "archive.html", "atom.xml", "rss20.xml"}


def test_an_empty_site_is_the_same_each_time(db, folder):
    command("publish", folder)
    assert " 0 written" in command("publish", folder)
    assert "No posts yet" in (folder / "index.html").read_text()


def test_pages_that_are_no_longer_needed_go_and_other_files_stay(archive, folder, tmp_path):
    command("publish", folder)
    for path in (folder / "CNAME", folder / "2019-01.html", tmp_path / "outside"):
        path.write_text("Mine")
    manifest = folder / ".blogwire-files"
    manifest.write_text(json.dumps([*json.loads(manifest.read_text()), "../outside", str(tmp_path / "outside")]))
    editing.edit(archive[0].id, status="hidden")
    command("publish", folder)
    assert not any(b"Post 1" in path.read_bytes() for path in folder.iterdir())
    assert all(path.exists() for path in (folder / "CNAME", folder / "2019-01.html", tmp_path / "outside"))


def test_text_stays_text(blog, folder, settings):
    settings.SITE_NAME = NASTY
    blog.publish(
        item("Option<T> & co", 'https://blog.example/"x', text=f"<p>Hi</p>{NASTY}", tags=["<T>"], author="A<T>")
    )
    editing.edit(blog.id, name=NASTY, description=NASTY, handle=NASTY, image_url='https://a.example/"onerror="x')
    command("publish", folder)
    for path in folder.glob("*.html"):
        assert not page(path).css("script, t, [onerror]")
        assert page(path).css_first("title").text().endswith(NASTY)
    assert page(folder / "index.html").css_first("article h2").text() == "Option<T> & co"
    for name in ("atom.xml", "rss20.xml"):
        feed = feedparser.parse((folder / name).read_bytes(), sanitize_html=False)
        assert feed.bozo is False
        assert feed.entries[0].source.title == NASTY


def test_feeds_name_the_sites_address_and_no_servers(blog, folder, settings):
    settings.SITE_URL = "https://example.org/planet/"
    blog.publish(item("Bare", None))
    command("publish", folder)
    feed = feedparser.parse((folder / "atom.xml").read_bytes())
    assert [link.href for link in feed.feed.links] == [settings.SITE_URL, f"{settings.SITE_URL}atom.xml"]
    assert feed.entries[0].link == "https://blog.example/"


def test_a_page_too_large_keeps_every_post_and_shortens_the_longest(blog, folder, monkeypatch):
    monkeypatch.setattr(posts, "MAX_PAGE_CHARACTERS", 1000)
    blog.publish(item("Long", text="<p>Opening words. " * 90 + "<p>The end"), item("Short", text="<i>Brief</i>"))
    command("publish", folder)
    text = (folder / "index.html").read_text()
    assert "Opening words" in text
    assert "<i>Brief</i>" in text
    assert "The end" not in text


def test_templates_are_replaced_one_by_one_and_a_broken_one_changes_nothing(blog, folder, tmp_path):
    blog.publish(item("Rain"))
    theme = tmp_path / "theme"
    (theme / "images").mkdir(parents=True)
    (theme / "images/ann.png").write_bytes(b"\x89PNG")
    (theme / "base.html").write_text('{% extends "base.html" %}{% block footer %}Ours{% endblock %}')
    (theme / "post.html").write_text("<p>{{ post.title }} on {{ post.blog.name }}{{ post.blog.notes }}</p>")
    editing.edit(blog.id, notes="Secret")
    command("publish", folder, "--templates", theme)
    assert all(text in (folder / "index.html").read_text() for text in ("<p>Rain on A blog</p>", "Ours", "style.css"))
    assert (folder / "images/ann.png").read_bytes() == b"\x89PNG"
    before = stamps(folder)
    (theme / "post.html").write_text("Other")
    (theme / "index.html").write_text("\n{% iff %}")
    assert "index.html, line 2" in command("publish", folder, "--templates", theme, fails=True)
    assert stamps(folder) == before
    assert "no such folder" in command("publish", folder, "--templates", "none", fails=True)


def test_a_held_blog_is_named_and_can_be_released_with_no_admin(blog, folder):
    blog.publish(item("Old")).publish(item("Anew", "https://new.example/1"), name="Another name")
    (folder / ".blogwire-drafts-killed").mkdir(parents=True)
    assert f"Held blogs: A blog ({blog.url}): “Anew”" in command("publish", folder)
    assert "Anew" not in (folder / "index.html").read_text()
    assert not list(folder.glob(".blogwire-drafts*"))
    assert "with 1 held" in command("release", blog.url)
    assert "Held" not in command("publish", folder)
    assert "Anew" in (folder / "index.html").read_text()


@pytest.mark.parametrize("name", ["index.html", "style.css", "atom.xml/notes"])
def test_a_file_that_is_not_ours_is_never_replaced(db, folder, name):
    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_text("Mine")
    before = stamps(folder)
    assert f"did not write: {name.partition('/')[0]}." in command("publish", folder, fails=True)
    assert stamps(folder) == before


def test_a_later_page_does_not_replace_a_file_that_is_not_ours(blog, folder):
    command("publish", folder)
    (folder / "2020-03.html").write_text("Mine")
    blog.publish(item("Rain", date="2020-03-20T08:00:00"))
    assert "did not write: 2020-03.html." in command("publish", folder, fails=True)


@pytest.mark.parametrize("rubbish", ["null", "", "7", '"index.html"', '{"CNAME": 1}', "[null]", '["\\u0000"]', "<<<<"])
def test_a_damaged_manifest_is_named_and_nothing_is_changed(db, folder, rubbish):
    command("publish", folder)
    (folder / ".blogwire-files").write_text(rubbish)
    before = stamps(folder)
    assert ".blogwire-files: This should list" in command("publish", folder, fails=True)
    assert stamps(folder) == before


def test_a_manifest_that_names_a_folder_leaves_it_alone(db, folder):
    (folder / "images").mkdir(parents=True)
    (folder / ".blogwire-files").write_text('["images", "."]')
    command("publish", folder)
    assert (folder / "images").is_dir()
