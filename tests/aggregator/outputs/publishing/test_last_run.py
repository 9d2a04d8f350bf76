import os
from datetime import UTC, datetime, timedelta

import pytest
from django.conf import settings as site_settings

from aggregator.models import AboutPage, Change, ChangeLog
from aggregator.outputs.publishing.theme import Theme
from tests.support.commands import command
from tests.support.sites import ago, item
from tests.support.static_sites import assert_publishing_again_equals_publishing_afresh, contents

START = datetime(2020, 1, 20, 20, tzinfo=UTC)
COMMENTS = '<slash:comments xmlns:slash="http://purl.org/rss/1.0/modules/slash/">{}</slash:comments>'
MEDIA = 'xmlns:media="http://search.yahoo.com/mrss/"'
PICTURE = '<p>Text</p><img src="https://blog.example/hills.jpg">'


def post(number, **more):
    return item(f"Post {number}", date=START + timedelta(days=number), **{"text": f"<p>Text {number}</p>"} | more)


class Site:
    """Holds a published site of two blogs, whose posts fill the pages of four months."""

    def __init__(self, member, folder):
        self.folder = folder
        self.items = {number: post(number) for number in range(75)}
        self.items[3] = post(3, text=PICTURE)
        self.items[4] = post(4, text=r"<p>So \(x^2\) it is.</p>")
        self.blog = member().publish(*self.items.values())
        self.other = member().publish(item("Elsewhere", "https://other.example/1", date="2019-05-01T08:00:00"))
        command("publish", folder)

    def edit(self, number, **more):
        self.items[number] = post(number, **more)
        self.blog.publish(*self.items.values())


@pytest.fixture
def published(member, tmp_path, settings):
    settings.SITE_URL = "https://planet.example/"
    return Site(member, tmp_path / "site")


@pytest.fixture
def made(monkeypatch):
    """Lists the pages that are rendered."""
    files = []
    render = Theme.render

    def noting(theme, template, **context):
        files.append(context["file"])
        return render(theme, template, **context)

    monkeypatch.setattr(Theme, "render", noting)
    return files


def test_a_new_post_has_only_its_own_pages_and_the_lists_made_again(published, made):
    published.edit(75)
    made.clear()
    command("publish", published.folder)
    lists = {"index.html", "archive.html", "subscribe.html"}
    assert set(made) == {"2020-04.html", f"blog-{published.blog.id}.html", *lists}


def test_each_kind_of_change_gives_the_files_that_a_first_run_would(published, staff, settings, move_to_zone):
    blog = published.blog

    def patch(path, body):
        staff.expect(200, "PATCH", path, body)

    changes = {
        "a new month": lambda: published.edit(110),
        "an old post that arrives late": lambda: published.edit(-1),
        "an edit": lambda: published.edit(2, text="<p>Second thoughts</p>"),
        "a first comment": lambda: published.edit(70, more=COMMENTS.format(1)),
        "another comment, which is not logged": lambda: published.edit(70, more=COMMENTS.format(2)),
        "a rating": lambda: published.edit(3, text=PICTURE, more=f"<media:rating {MEDIA}>adult</media:rating>"),
        "the last formula going": lambda: patch(f"posts/{blog.post('Post 4').pk}/", {"hidden": True}),
        "a blog's name": lambda: patch(f"blogs/{blog.id}/", {"name": "Renamed"}),
        "a hidden blog": lambda: patch(f"blogs/{published.other.id}/", {"status": "hidden"}),
        "the site's name": lambda: setattr(settings, "SITE_NAME", "Another planet"),
        "the site's address": lambda: setattr(settings, "SITE_URL", "https://moved.example/"),
        "the site's language": lambda: setattr(settings, "SITE_LANGUAGE", "si"),
        "the time zone": lambda: move_to_zone("Asia/Colombo"),
        "an About page": lambda: AboutPage.objects.create(language="si", markdown="Hello"),
    }
    for name, change in changes.items():
        before = contents(published.folder)
        change()
        assert_publishing_again_equals_publishing_afresh(published.folder)
        assert contents(published.folder) != before, name


def test_pages_that_somebody_has_touched_are_made_again(published):
    before = contents(published.folder)
    (published.folder / "2020-01.html").unlink()
    (published.folder / "2020-02.html").write_text("Mine")
    command("publish", published.folder)
    assert contents(published.folder) == before


def test_a_theme_is_followed_as_it_changes_and_may_show_a_blogs_count_beside_each_post(published, tmp_path):
    theme = tmp_path / "theme"
    theme.mkdir()
    for template in ("{{ post.title }}", "{{ post.title }}, one of {{ post.blog.post_count }}"):
        (theme / "post.html").write_text(template)
        assert_publishing_again_equals_publishing_afresh(published.folder, theme)
    published.edit(75)
    command("publish", published.folder, "--templates", theme)
    assert "Post 0, one of 76" in (published.folder / "2020-01.html").read_text()


@pytest.mark.parametrize("doubt", ["the log is trimmed", "a backup is restored", "the record is cut off"])
def test_nothing_is_kept_when_the_changes_since_the_last_run_are_unknown(published, doubt):
    published.edit(2, text="<p>Second thoughts</p>")
    Change.objects.all().delete()
    if doubt == "the log is trimmed":
        ChangeLog.objects.update(floor=ChangeLog.objects.get().head)
    elif doubt == "a backup is restored":
        ChangeLog.objects.update(generation="00000000")
    else:
        for record in (site_settings.DATA_DIR / "published").iterdir():
            record.write_bytes(record.read_bytes()[:100])
    command("publish", published.folder)
    assert "Second thoughts" in (published.folder / "2020-01.html").read_text()


@pytest.mark.parametrize(("days", "records"), [(29, 2), (31, 1)])
def test_the_record_of_a_folder_that_is_no_longer_published_is_dropped(member, tmp_path, settings, days, records):
    settings.DATA_DIR = tmp_path
    member().publish(post(1))
    command("publish", tmp_path / "first")
    (record,) = (tmp_path / "published").iterdir()
    os.utime(record, (ago(days=days).timestamp(),) * 2)
    command("publish", tmp_path / "second")
    assert len(list((tmp_path / "published").iterdir())) == records
