import gzip
import json
import lzma
import re
import secrets
from urllib.parse import urlencode

import pytest

from aggregator.intake.archives import loading, storing
from aggregator.models import Blog, Delivery, Post
from aggregator.operations.moderation import blog_decisions
from aggregator.outputs.sync import webhooks
from aggregator.sandbox.lanes import TooCostly
from aggregator.store.blogs import editing, removing
from aggregator.store.poll_queue import leases
from aggregator.store.posts import categories
from tests.support.commands import command
from tests.support.planets import ATOM, entry, source, write_cache
from tests.support.sites import Reply, ago, item


@pytest.fixture
def load(tmp_path):
    def run(lines, *options, fails=False):
        text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
        (tmp_path / "archive.jsonl.xz").write_bytes(lzma.compress(text.encode()))
        return command("load", tmp_path / "archive.jsonl.xz", *options, fails=fails)

    return run


def line(blog, title, date="2015-03-02T08:00:00Z", **more):
    url = f"https://blog.example/{title.lower().replace(' ', '-')}"
    return {"feed_url": blog.url, "url": url, "title": title, "published_at": date, **more}


def test_posts_are_cleaned_filtered_and_listed_at_their_own_dates(member, load, api):
    ann = member().publish(item("News", date=ago(hours=2)))
    bo = member()
    editing.edit(bo.id, exclude="cats")
    html = '<p onclick="x()">It <a href="/rain">rained</a></p><script>x()</script>'
    printed = load(
        [
            line(ann, "Old", guid="1", author="Ann", tags=["Tea"], content_html=html, clicks=3),
            line(bo, "Between", 1500000000, tags="a,b"),
            line(bo, "On cats"),
            line(ann, "Undated", None),
            line(ann, "Yesterday", f"{ago(days=1):%Y-%m-%d %H:%M:%S}.000000"),
        ]
    )
    assert "not used: clicks, in 1" in printed
    assert "5 added, 0 already here" in printed
    assert api.titles() == ["News", "Yesterday", "Between", "Old", "Undated"]
    assert api.titles("tag=b") == ["Between"]
    old = api.get(f"posts/{ann.post('Old').pk}/")
    assert old["listed_at"] == "2015-03-02T08:00:00Z"
    assert old["author"] == "Ann"
    assert old["entry_id"] == "1"
    assert old["archived"] is True
    assert 'href="https://blog.example/rain"' in old["content_html"]
    assert "x()" not in old["content_html"]
    assert api.titles("q=rained") == ["Old"]


@pytest.mark.parametrize("order", ["load poll load", "poll load poll"])
def test_nothing_is_doubled_though_the_archive_has_other_dates_and_texts_and_no_guids(blog, load, order):
    items = [item(f"Post {n}", guid=f"urn:{n}", date=f"2015-03-0{n}T08:00:00", text=f"Words of {n}") for n in (1, 2)]
    lines = [line(blog, f"Post {n}", f"2015-04-0{n}T09:13:00Z", content_html=f"Image {n}...") for n in (1, 2, 3)]
    for step in order.split():
        load(lines) if step == "load" else blog.set(body_hash=0).publish(*items)
    assert sorted(Post.objects.values_list("title", "excerpt")) == [
        ("Post 1", "Words of 1"),
        ("Post 2", "Words of 2"),
        ("Post 3", "Image 3..."),
    ]
    assert [blog.post(f"Post {n}").entry_id for n in (1, 2)] == [None, None], "their guids serve"


def test_a_link_is_the_same_post_under_another_title_unless_the_date_differs_too(blog, load):
    blog.publish(item("Rain", date="2015-03-02T08:00:00", text="Wet"), item("Now", date="2020-03-02T08:00:00"))
    lines = [
        line(blog, "Rain", None, content_html="Damp") | {"title": "R?in falls"},
        line(blog, "Now") | {"title": "Then"},
    ]
    assert "1 added, 1 already here" in load(lines)
    assert blog.titles == ["Now", "Then", "Rain"]


def test_loading_twice_adds_nothing_whatever_the_batches(member, load, monkeypatch):
    monkeypatch.setattr(loading, "MAX_BATCH_ITEMS", 4)
    blogs = member(), member()
    lines = [line(blog, f"Post {blog.id} {n}", f"2015-03-{n + 1:02}T08:00:00Z") for n in range(9) for blog in blogs]
    assert "18 added, 2 already here" in load([*lines, lines[0], lines[-1]])
    assert "0 added, 18 already here" in load(lines[::-1])


def test_a_poll_that_takes_the_lease_meanwhile_is_compared_too(blog, load, monkeypatch):
    compare = storing.compare_archive

    def compare_and_be_overtaken(*args, **options):
        monkeypatch.setattr(storing, "compare_archive", compare)
        found = yield from compare(*args, **options)
        leases.take_over(blog.id)
        blog.publish(item("Both", date="2015-03-02T08:00:00"))
        return found

    monkeypatch.setattr(storing, "compare_archive", compare_and_be_overtaken)
    assert "1 added, 1 already here" in load([line(blog, "Both"), line(blog, "Older")])


def test_a_post_that_was_hidden_or_erased_does_not_come_back(blog, load, staff):
    lines = [line(blog, "Hidden"), line(blog, "Erased", content_html="Private words")]
    load(lines)
    staff.expect(200, "PATCH", f"posts/{blog.post('Hidden').pk}/", {"hidden": True})
    staff.expect(204, "DELETE", f"posts/{blog.post('Erased').pk}/")
    assert "0 added" in load(lines)
    assert blog.titles == []


def test_loaded_posts_are_read_until_marked_unread(blog, load, reader):
    blog.publish(item("News", tags=["Tea"]))
    load([line(blog, "Old", tags=["Tea"]), line(blog, "Older", tags=["Tea"])])

    def unread():
        counts = {reader.get(f"me/unread/{query}")["total"] for query in ("", "?tag=tea")}
        titles = sorted(reader.titles("unread=true"))
        assert counts == {len(titles)}
        return titles

    assert unread() == ["News"]
    reader.post("me/unread/", {"posts": [blog.post("Old").pk]}, 204)
    assert unread() == ["News", "Old"]
    editing.edit(blog.id, exclude="Older")
    reader.post("me/read/", {"blog": blog.id}, 204)
    assert unread() == []


def test_webhooks_hear_only_of_a_loaded_posts_removal_and_the_change_log_of_everything(blog, load, site, api):
    blog.publish()
    site.pages["/hook"] = Reply(status=204)
    since = api.get("changes/")["cursor"]
    webhooks.register(f"{site.url}/hook")
    load([line(blog, "Old")])
    categories.correct(blog.post("Old").pk, [])
    webhooks.deliver_due()
    assert not Delivery.objects.exists()
    assert [change["type"] for change in api.get(f"changes/?since={since}")["results"]] == [
        "post.created",
        "post.updated",
    ]
    editing.edit(blog.id, status="hidden")
    webhooks.deliver_due()
    assert {json.loads(seen.body)["type"] for seen in site.asked("/hook")} == {"post.removed", "blog.removed"}


def test_other_blogs_posts_are_counted_and_left_unless_asked_for(blog, load):
    lines = [line(blog, "Ours"), line(blog, "Theirs", feed_url="https://left.example/feed")]
    assert "no such blog: https://left.example/feed, with 1" in load(lines)
    assert Blog.objects.count() == 1
    assert "No post was loaded" in load(lines[1:], fails=True)
    assert "1 added, 1 already" in load(lines, "--add")
    assert Blog.objects.values_list("status", "post_count").get(feed_url="https://left.example/feed") == ("paused", 1)


def test_bad_lines_are_named_and_an_archive_that_is_cut_off_stores_nothing(blog, load, tmp_path):
    bad = ['{"title": ', "[1]", {"title": "Whose?"}, line(blog, "When", "soon"), line(blog, "What") | {"title": {}}]
    printed = load([line(blog, "Good"), "", *bad, line(blog, "", url="")])
    assert all(f"line {number}: " in printed for number in range(3, 8))
    assert "1 added, 0 already here, 1 left out, 5 skipped" in printed
    (tmp_path / "cut.xz").write_bytes(
        lzma.compress("\n".join(json.dumps(line(blog, f"P{n}")) for n in range(999)).encode())[:-99]
    )
    (tmp_path / "list.json").write_text("[\n{}\n]")
    for name, cause in (("cut.xz", "ended"), ("list.json", "one object a line"), ("none", "No such file")):
        assert cause in command("load", tmp_path / name, fails=True)
    assert blog.titles == ["Good"]


@pytest.mark.parametrize("archive_format", ["cache", "feed"])
def test_venuss_entries_go_to_the_blogs_that_their_sources_name(member, tmp_path, archive_format):
    ann = member()
    bo = member()
    editing.edit(bo.id, name="Bo & co", url="https://bo.example/")
    entries = [
        entry("By location", source(bo.url, location=ann.url), guid="tag:ann.example,2015:1"),
        entry("By feed", source(bo.url)),
        entry("By site", source("https://proxy.example/1", "http://www.bo.example")),
        entry("By name", source("https://proxy.example/2", name="Bo & co")),
        entry("Of another", source("https://left.example/feed", name="Cy")),
        entry("Of nobody", ""),
    ]
    (tmp_path / "atom.xml").write_text(
        f"<feed {ATOM}><author><name>The planet</name></author>{''.join(entries)}</feed>"
    )
    path = write_cache(tmp_path / "cache", entries) if archive_format == "cache" else tmp_path / "atom.xml"
    assert "4 added, 0 already here, 0 left out, 1 skipped, 1 of other blogs" in command("load", path)
    assert ann.titles == ["By location"]
    assert sorted(bo.titles) == ["By feed", "By name", "By site"]
    (post,) = ann.posts
    assert post.guid == "tag:ann.example,2015:1"
    assert post.author == "Ann"
    assert post.listed_at.year == 2015
    assert "<p>Some <b>old</b> words.</p>" in post.content_html


@pytest.mark.parametrize("archive_format", ["atom", "rss"])
def test_our_own_feed_is_an_archive(blog, api, tmp_path, archive_format):
    blog.publish(item("Rain", guid="urn:1", date=ago(days=9), text="<p>Wet</p>", tags=["Tea"], author="Ann"))
    fields = ("guid", "url", "title", "author", "tags", "content_html", "listed_at")
    before = Post.objects.values(*fields).get()
    (tmp_path / "feed").write_bytes(api.call("GET", f"posts.{archive_format}").content)
    Post.objects.all().delete()
    command("load", tmp_path / "feed")
    assert Post.objects.values(*fields).get() == before


def whole_archive(archive_format, feed_url):
    if archive_format.startswith("atom"):
        entries = "".join(entry(f"Post {n}", source(feed_url)) for n in range(40))
        data = f"<feed {ATOM}>{entries}</feed>".encode()
    else:
        posts = [{"feed_url": feed_url, "title": f"{n} {'ගමන ' * 30}{secrets.token_hex(400)}"} for n in range(41)]
        data = "".join(json.dumps(post, ensure_ascii=False) + "\n" for post in posts).encode()
    return gzip.compress(data) if archive_format.endswith(".gz") else data


@pytest.mark.parametrize("in_a_folder", [False, True])
@pytest.mark.parametrize("archive_format", ["atom", "jsonl", "atom.gz", "jsonl.gz"])
def test_half_of_an_archive_stores_no_post_and_adds_no_blog(db, tmp_path, archive_format, in_a_folder):
    data = whole_archive(archive_format, "https://left.example/feed")
    (tmp_path / "first").write_bytes(whole_archive("jsonl", "https://other.example/feed"))
    (tmp_path / f"half.{archive_format}").write_bytes(data[: len(data) // 2])
    paths = [tmp_path] if in_a_folder else [tmp_path / "first", tmp_path / f"half.{archive_format}"]
    assert re.search(f"half.{archive_format}.* cut off", command("load", *paths, "--add", fails=True))
    assert Blog.objects.count() == 0
    assert Post.objects.count() == 0


def test_a_line_that_stops_in_the_middle_of_a_letter_is_cut_off_too(db, tmp_path):
    data = whole_archive("jsonl", "https://left.example/feed")
    (tmp_path / "half").write_bytes(data[: data.rindex("ග".encode()) + 1])
    assert "line 41: The archive is cut off" in command("load", tmp_path / "half", "--add", fails=True)


def test_a_whole_last_line_needs_no_line_end_even_if_it_is_no_post(blog, tmp_path):
    (tmp_path / "archive").write_text(json.dumps(line(blog, "Rain")) + '\n{"title": "Whose?"}')
    assert "1 added, 0 already here, 0 left out, 1 skipped" in command("load", tmp_path / "archive")


def test_a_damaged_file_of_venuss_cache_costs_only_its_own_post(blog, tmp_path):
    cache = write_cache(tmp_path / "cache", [entry(title, source(blog.url)) for title in ("Rain", "Sun")])
    damaged = next(path for path in cache.iterdir() if path.is_file())
    damaged.write_bytes(damaged.read_bytes()[:-40])
    assert "1 added, 0 already here, 0 left out, 1 skipped" in command("load", cache)


def test_a_number_is_a_date_or_a_unix_time_with_or_without_quotes(blog, load):
    days = {20190501: "2019-05-01", 1556697600: "2019-05-01", 1556697600000: "2019-05-01", 999999999: "2001-09-09"}
    days |= {-150000000: "1965-03-31", 1556697600.5: "2019-05-01"}
    written = [(convert(number), day) for number, day in days.items() for convert in (str, float, type(number))]
    load([line(blog, f"Post {n}", date) for n, (date, _) in enumerate(written)])
    found = [f"{blog.post(f'Post {n}').published_at:%F}" for n in range(len(written))]
    assert found == [day for _, day in written]


def test_a_whole_number_is_the_same_guid_with_or_without_a_point(blog, load):
    load([line(blog, "Rain", guid=7.0)])
    assert blog.post("Rain").guid == "7"


def test_a_number_that_is_neither_is_named_and_skipped(blog, load):
    numbers = [2019, 43586, 20191345, 201905010800, True]
    printed = load([line(blog, "Good"), *(line(blog, f"On {number}", number) for number in numbers)])
    assert re.findall("published_at, “(.*)”, is no date", printed) == list(map(str, numbers))


@pytest.mark.parametrize("step", ["take_over", "lock_those_held"])
def test_a_blog_that_is_removed_meanwhile_costs_only_its_own_posts(member, load, monkeypatch, step):
    ann = member()
    bo = member()
    real = getattr(leases, step)

    def after_a_removal(*arguments):
        monkeypatch.setattr(leases, step, real)
        removing.remove(ann.id)
        return real(*arguments)

    monkeypatch.setattr(leases, step, after_a_removal)
    printed = load([line(ann, "Gone"), line(bo, "Stays")])
    assert f"no such blog: {ann.url}, with 1" in printed
    assert list(Post.objects.values_list("title", flat=True)) == ["Stays"]


def test_an_address_with_an_escaped_nul_is_an_address_like_any(db, load, api):
    site = "https://odd.example/a%00b"
    post = {"feed_url": f"{site}/feed", "url": f"{site}/1", "title": "Rain"}
    assert "1 added" in load([post], "--add")
    assert api.titles(urlencode({"url": post["url"]})) == ["Rain"]
    editing.edit(Blog.objects.get().pk, url=site)
    assert len(api.get(f"blogs/?{urlencode({'url': site + '/'})}")["results"]) == 1


def test_a_feed_address_that_staff_keep_secret_is_in_no_loaded_post(member, load):
    blog = member(path="/friends/feed.xml")
    blog_decisions.review_feed_url(blog.row, is_secret=True)
    load([line(blog, "Old", url="", content_html=f'<p>See {blog.url}</p><img src="hills.png">')])
    assert "hills.png" in blog.post("Old").content_html
    assert "friends" not in blog.post("Old").content_html


def test_a_batch_that_is_too_costly_to_compare_is_reported_and_the_others_are_stored(member, load, monkeypatch):
    costly = member()
    plain = member()
    compare_archive = storing.compare_archive

    def compare(blog, *args):
        if blog.pk == costly.id:
            raise TooCostly("It takes too long.")
        return compare_archive(blog, *args)

    monkeypatch.setattr(storing, "compare_archive", compare)
    assert "It takes too long." in load([line(costly, "Slow"), line(plain, "Quick")])
    assert [post.title for post in Post.objects.all()] == ["Quick"]
