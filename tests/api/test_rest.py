import json

import feedparser
import pytest

from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog, StaffToken
from aggregator.store.posts.clicks import count_click
from tests.support.api import Api
from tests.support.sites import ago, item, rss


@pytest.mark.parametrize(
    "query",
    [
        *("posts/?limit=0", "posts/?limit=101", "posts/?limit=²", "posts/?sort=best", "posts/?window=year"),
        *("posts/?blog=tea", "posts/?ids=99999999999999999999", "posts/?include=all", "posts/?unread=maybe"),
        *("posts/?list=1", "posts.atom?sort=best", "blogs/?tier=warm", "blogs/?status=x", "blogs/?url=a%20b"),
        *("stats/timeseries/?metric=likes", "stats/timeseries/?days=999", "changes/?limit=x"),
    ],
)
def test_a_bad_parameter_gets_a_problem_that_names_it(api, query):
    response = api.call("GET", query)
    name = query.partition("?")[2].partition("=")[0]
    assert response.status_code == 400
    assert response["Content-Type"] == "application/problem+json"
    assert response.json()["parameter"] == name
    assert response.json()["detail"].startswith(name)


@pytest.mark.parametrize(
    "path", ["posts/1/", f"posts/{10**30}/", "blogs/1/", "blogs/1/polls/", "nothing/", "/go/1/", f"/go/{2**63}/"]
)
def test_what_is_not_there_gets_a_404_problem(api, path):
    assert api.get(path, 404)["title"] == "Not Found"


def test_staff_add_edit_hide_and_remove_a_blog(staff, api, site):
    site.pages["/feed"] = rss(item("One"), name="Tea")
    blog = staff.post("blogs/", {"url": site.url + "/feed"})
    poll_due()
    path = f"blogs/{blog['id']}/"
    assert blog["name"] == "Tea"
    assert api.titles() == ["One"]
    assert staff.post("blogs/", {"url": blog["feed_url"]}, 200)["id"] == blog["id"]
    assert staff.expect(200, "PATCH", path, {"groups": ["Hills"], "status": "hidden"})["groups"] == ["Hills"]
    assert api.get(path, 404)
    assert api.titles() == []
    assert api.everything("blogs/?status=hidden") == []
    assert len(staff.everything("blogs/?status=hidden")) == 1
    staff.expect(200, "PATCH", path, {"status": "active"})
    assert api.titles() == ["One"]
    assert staff.expect(400, "PATCH", path, {"status": "gone"})["parameter"] == "status"
    staff.expect(204, "DELETE", path)
    assert not Blog.objects.exists()


def test_a_blog_whose_name_is_long_in_characters_can_be_added(staff, site):
    site.pages["/feed"] = rss(name="කා " * 120)
    assert staff.post("blogs/", {"url": site.url + "/feed"})["name"].startswith("කා කා")


def test_writing_needs_a_staff_token_which_is_stored_hashed(blog, api, reader, staff):
    for method, path in (("POST", "blogs/"), ("PATCH", f"blogs/{blog.id}/"), ("DELETE", f"blogs/{blog.id}/")):
        assert [caller.call(method, path, {}).status_code for caller in (api, Api("wrong"), reader)] == [401, 401, 403]
    assert staff.token not in str(StaffToken.objects.values())


def test_anyone_may_refresh_once_in_five_minutes_and_staff_always(blog, api, staff):
    path = f"blogs/{blog.publish().id}/refresh/"
    api.post(path, status=202)
    refused = api.call("POST", path)
    assert refused.status_code == 429
    assert 290 < int(refused["Retry-After"]) <= 301
    assert poll_due() == 1
    staff.post(path, status=202)
    assert poll_due() == 1


def test_a_submission_stays_private_until_approved_and_tells_what_was_found(api, staff, site):
    site.pages["/feed"] = rss(item("One"))
    working, nothing = (
        api.post("submissions/", {"url": site.url + path, "contact": "secret"}) for path in ("/feed", "/none")
    )
    assert not site.requests
    poll_due()
    assert working["found"] is None
    found = api.get(working["status_url"])["found"]
    assert found["name"] == "A blog"
    assert found["error"] is None
    assert found["posts"][0]["title"] == "One"
    missing = api.get(nothing["status_url"])["found"]
    assert missing["name"] is None
    assert missing["error"] == "The server answered 404 Not Found."
    assert missing["posts"] == []
    assert working["status"] == "pending"
    assert api.titles() == []
    assert api.everything("blogs/") == []
    assert "secret" not in str(working)
    (blog,) = staff.everything(f"blogs/?status=pending&url={site.url}/feed")
    staff.expect(200, "PATCH", f"blogs/{blog['id']}/", {"status": "active"})
    assert api.get(working["status_url"])["blog"] == blog["id"]
    assert api.titles() == ["One"]


def test_feeds_read_back_cleanly_with_text_still_text(blog, api):
    title = "Option<T> & ]]> සිංහල"
    text = "<p>1 &lt; 2</p>"
    blog.publish(
        item(title, "https://blog.example/1?a=1&copy=2", text=text, date="2020-03-02T08:00:00", tags=["tea"]),
        item("Other"),
    )
    for form in ("atom", "rss"):
        feed = feedparser.parse(api.call("GET", f"posts.{form}?tag=tea").content, sanitize_html=False)
        (entry,) = feed.entries
        assert not feed.bozo
        assert entry.title == title
        assert entry.link == "https://blog.example/1?a=1&copy=2"
        assert (entry.content[0].value if form == "atom" else entry.summary) == text
        assert entry.published_parsed[:4] == (2020, 3, 2, 8)
    (entry,) = json.loads(api.call("GET", "posts.json?tag=tea").content)["items"]
    assert entry["title"] == title
    assert entry["content_html"] == text


@pytest.mark.parametrize(
    ("query", "queries"),
    [
        *((f"posts/?{query}", 1) for query in ("", "category=sport", "group=hills")),
        ("posts/?tag=cricket,tea", 2),
        ("posts/?include=content", 2),
        ("posts/?q=post", 5),  # the vocabulary on PostgreSQL, the index, the order, the posts, their snippets
        ("posts/?sort=popular", 9),
        ("blogs/", 2),
    ],
)
def test_a_page_takes_a_fixed_number_of_queries(member, api, django_assert_max_num_queries, query, queries):
    for n in range(5):
        blog = member(groups=["Hills"]).publish(
            *(item(f"Post {n} {k}", tags=["cricket"], date=ago(days=k + 1)) for k in range(5))
        )
        count_click(blog.posts[0], "a visitor", "Firefox")
    with django_assert_max_num_queries(queries):
        assert len(api.get(query)["results"]) >= 5
