"""Runs the examples in docs/guides/build-a-front-end.md and docs/reference/python-client.md as they are written."""

import re

import pytest

from aggregator.models.transitions import Event
from aggregator.outputs.sync import snapshots
from aggregator.store.posts import moderating
from aggregator.store.posts.clicks import count_click
from tests.support.instances import ROOT
from tests.support.servers import eventually
from tests.support.sites import Reply, ago, item

PAGE_BY_LANGUAGE = {"js": "docs/guides/build-a-front-end.md", "python": "docs/reference/python-client.md"}
ITEMS = [item(f"Post {number}", date=ago(days=number)) for number in range(1, 61)]
JOURNEY = "යාපනයට දුම්රියෙන්"
ENGLISH = "It leaves Colombo after dinner and reaches the hills before the sun does."


def examples(language, web):
    text = (ROOT / PAGE_BY_LANGUAGE[language]).read_text(encoding="utf-8")
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return "\n".join(blocks).replace("http://127.0.0.1:8000", web.url)


@pytest.fixture
def web(serve, blog, member, site, travel, no_tries_yet):
    blog.publish(*ITEMS)
    count_click(blog.post("Post 3"), "a visitor", "Firefox")
    site.pages["/journey"] = Reply("A journey", headers={"Content-Type": "text/html"})
    journey = item(JOURNEY, f"{site.url}/journey", tags=["travel"], date=ago(hours=1))
    member().publish(journey, item("The night mail", date=ago(days=90), text=ENGLISH))
    snapshots.build()
    return serve()


def test_the_javascript_does_what_the_guide_says(page, web, blog, site):
    page.goto(f"{site.url}/journey")
    page.evaluate(f"async () => {{ {examples('js', web)}; window.inGuide = (code) => eval(code); }}")

    def value(code):
        return page.evaluate("(code) => inGuide(code)", code)

    def titles(posts):
        return [post["title"] for post in value(posts)]

    def served():
        return [post["title"] for post in web.everything("posts/?limit=100", value("token"))]

    assert value("titles") == served()
    assert titles("timeline()") == served()
    assert titles("journeys.results") == [JOURNEY]
    assert titles("sinhala.posts.edges.map((edge) => edge.node)") == [JOURNEY]
    assert titles("found.results") == ["The night mail"]
    assert " ".join(value("highlights(found.results[0])")) == "night mail"
    assert titles("following.results") == [JOURNEY, "The night mail"]
    assert titles("kept.results") == [JOURNEY]
    assert value("[...mine.saved]") == [value("newest.id")]
    assert titles("mostRead.results") == ["Post 3"]
    assert "si" in value("languages.results.map((language) => language.code)")
    assert "si" in value("graph.series.map((series) => series.key)")
    assert titles("unread.results")[0] == "Post 1"
    assert value("counts.total") == 61
    assert titles("timeline().filter(isRead)") == [JOURNEY]

    late = item("Found late", date=ago(days=5, hours=12))
    blog.publish(late, *ITEMS)
    moderating.apply_to_posts(blog.row.posts.filter(title="Post 2"), Event.HIDE)
    web.call("me/read/", {"blog": blog.id}, token=value("token"))
    eventually(lambda: titles("sync().then(timeline)") == served())
    assert titles("timeline().filter((post) => !isRead(post))") == ["The night mail"]

    assert titles("store.cursor = '00000000-1'; refresh().then(timeline)") == served()[:20]
    assert titles("store.cursor = '00000000-1'; sync().then(timeline)") == served()

    value("listen(() => document.title = timeline()[0].title)")
    blog.publish(item("Live"), late, *ITEMS)
    page.wait_for_function("document.title === 'Live'")

    post = f"posts/{value('newest.id')}/"
    with page.expect_navigation(url=f"{site.url}/journey"):
        value("link.click()")
    assert web.call(post).json()["clicks"] == 1


def test_the_python_does_what_its_page_says(web, blog):
    names = {}
    posts = {}
    exec(examples("python", web), names)
    assert names["journeys"] == [JOURNEY]
    assert names["heading"] == "Found: 1"
    assert names["bookmarks"].ids == {web.call("posts/").json()["results"][0]["id"]}

    blog.publish(item("Live"), *ITEMS)
    moderating.apply_to_posts(blog.row.posts.filter(title="Post 2"), Event.HIDE)
    changes = names["keep_in_step"](posts)
    assert [next(changes)["type"], next(changes)["type"]] == ["post.created", "post.removed"]
    assert posts.keys() == {post["id"] for post in web.everything("posts/?limit=100")}
    changes.close()
