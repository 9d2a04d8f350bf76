from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog, Post
from aggregator.rules.blogrolls.parsing import read_list
from aggregator.store.blogs.editing import edit
from tests.support.sites import Reply, item, rss

pytestmark = pytest.mark.django_db
HOME = '<!doctype html><html><head><link rel="alternate" type="application/rss+xml" href="/posts.xml"></head></html>'
OPML = """<opml version="2.0"><body>
<outline text="News, etc"><outline text="Tea &amp; &lt;b&gt;" xmlUrl="https://tea.example/feed"/></outline>
<outline text="සිංහල"><outline xmlUrl="https://tea.example/feed"/><outline xmlUrl="rain.example/rss"/></outline>
<outline text="Broken" xmlUrl="ftp://files.example/feed"/>
</body></opml>"""


def run(*args):
    output = StringIO()
    call_command(*map(str, args), stdout=output)
    return output.getvalue()


@pytest.fixture
def home(site):
    site.pages |= {"/": HOME, "/posts.xml": rss(item("One"), name="Tea", site=site.url)}
    return site.url + "/"


def test_adding_a_home_page_finds_its_feed_once(home):
    assert run("add", home) == f"Added Tea ({home}posts.xml)\n"
    assert run("add", home, home + "posts.xml") == "Tea is already here (active)\n" * 2


def test_a_feed_that_no_page_names_is_looked_for_in_the_usual_places(site):
    site.pages |= {"/": "<!doctype html><html></html>", "/feed": rss(), "/feed/": rss()}
    assert "/feed" in run("add", site.url)


@pytest.mark.parametrize(
    ("page", "reason"), [("<html></html>", "No feed was found"), (Reply(status=403), "answered 403 Forbidden")]
)
def test_an_address_with_no_feed_is_refused_with_the_reason(site, page, reason):
    site.pages["/"] = page
    with pytest.raises(CommandError, match=reason):
        run("add", site.url)
    assert not Blog.objects.exists()


@pytest.mark.parametrize("name", ["blogs.opml", "lists/blogs.txt", "./blogs"])
def test_a_missing_file_is_not_taken_for_a_host(name):
    with pytest.raises(CommandError, match="No such file"):
        run("add", name)


def test_a_list_keeps_its_folders_reports_what_it_skips_and_adds_nothing_twice(tmp_path, api):
    file = tmp_path / "blogs.opml"
    file.write_text(OPML)
    report = run("add", file)
    assert "skipped line 4" in report
    assert "Only http and https" in report
    assert "2 added, 0 already here, 1 skipped" in report
    assert "0 added, 2 already here" in run("add", file)
    exported = {blog.feed_url: (blog.name, set(blog.groups)) for blog in read_list(run("export").encode()).blogs}
    assert exported == {
        "https://tea.example/feed": ("Tea & <b>", {"News, etc", "සිංහල"}),
        "https://rain.example/rss": ("rain.example", {"සිංහල"}),
    }
    assert [blog["name"] for blog in api.everything("blogs/?group=news etc")] == ["Tea & <b>"]


def test_a_hidden_blog_stays_hidden_through_a_new_import(tmp_path, api):
    file = tmp_path / "blogs.txt"
    file.write_text("https://tea.example/feed")
    run("add", file)
    edit(Blog.objects.get().pk, status="hidden")
    file.write_text("http://www.tea.example/feed/")
    assert "0 added" in run("add", file)
    assert api.everything("blogs/") == []


def test_a_home_page_in_a_list_finds_its_feed_at_the_first_poll(home, tmp_path):
    file = tmp_path / "blogs.txt"
    file.write_text(home)
    run("add", file)
    poll_due()
    assert Blog.objects.get().feed_url == home + "posts.xml"
    assert Post.objects.count() == 1
    assert "0 added" in run("add", file)


def test_addresses_that_turn_out_to_be_one_feed_become_one_blog(home, site, tmp_path):
    site.pages["/old"] = Reply(status=301, headers={"Location": "/posts.xml"})
    file = tmp_path / "blogs.txt"
    file.write_text(f"{home}\n{home}posts.xml\n{home}old")
    run("add", file)
    poll_due()
    assert Blog.objects.count() == 1
    assert Post.objects.count() == 1
    assert "0 added" in run("add", file)


def test_a_name_from_an_admin_survives_polls_until_it_is_cleared(blog, api):
    edit(blog.publish(item("One")).id, name="Our own name")
    assert blog.publish(item("One"), name="Renamed").row.name == "Our own name"
    assert api.titles("q=own") == ["One"]
    assert api.titles("q=blog") == []
    assert edit(blog.id, name="").name == "Renamed"


def test_removing_takes_the_posts_too_and_never_guesses_among_blogs(member):
    first = member().publish(item("One"))
    second = member().publish(item("Two"))
    with pytest.raises(CommandError, match="several blogs share this site"):
        run("remove", "blog.example")
    run("remove", first.url)
    assert Blog.objects.get().pk == second.id
    assert Post.objects.get().title == "Two"


@pytest.mark.parametrize("path", ["posts.xml", ""])
def test_a_list_answers_a_strangers_request_for_the_same_blog(home, tmp_path, api, path):
    request = api.post("submissions/", {"url": home + "posts.xml"})
    file = tmp_path / "blogs.txt"
    file.write_text(home + path)
    run("add", file)
    poll_due()
    assert api.titles() == ["One"]
    assert api.get(request["status_url"])["status"] == "approved"
