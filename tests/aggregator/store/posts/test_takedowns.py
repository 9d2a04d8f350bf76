"""A decision stays with what was decided on, whatever the order of polls and whatever was out of view."""

from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest
from django.utils import timezone

from aggregator.intake.joining.submissions import submit
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Change, Post
from aggregator.operations import retention
from aggregator.store.blogs import editing, removing
from tests.support.sites import ago, item, rss

LINK = "https://ann.example/rain"
TEXT = "It rained all week, and the tanks are full again at last."
ARTICLE = item("Monsoon", LINK, guid="tag:ann.example,2026:1", date=ago(hours=1), text=TEXT)


@pytest.fixture
def named(member):
    return lambda name, **options: member(name=name, site=f"https://{name.lower()}.example/", **options)


@pytest.fixture(params=["hide", "erase"])
def take_down(request, staff):
    def decide(post):
        if request.param == "erase":
            staff.expect(204, "DELETE", f"posts/{post.pk}/")
        else:
            staff.expect(200, "PATCH", f"posts/{post.pk}/", {"hidden": True})

    return decide


def carriers():
    return sorted(Post.objects.public().values_list("blog__name", flat=True))


@pytest.mark.parametrize("order", list(permutations(["Ann", "Group", "Scraper", "decide"])), ids="-".join)
def test_a_decision_about_a_copy_is_about_that_copy_in_any_order(named, take_down, order):
    blogs = {}
    for step in order:
        name = "Scraper" if step == "decide" else step
        if name not in blogs:
            blogs[name] = named(name).publish(ARTICLE)
        if step == "decide":
            take_down(blogs[name].row.posts.get())
    assert carriers() == ["Ann", "Group"]
    assert blogs["Ann"].posts[0].excerpt == TEXT


@pytest.mark.parametrize("change", [{"status": "hidden"}, {"exclude": "rained"}])
def test_an_author_who_was_out_of_view_keeps_their_post(named, take_down, change):
    ann = named("Ann").publish(ARTICLE)
    scraper = named("Scraper").publish(ARTICLE)
    editing.edit(ann.id, **change)
    take_down(scraper.posts[0])
    editing.edit(ann.id, status="active", exclude="")
    assert carriers() == ["Ann"]


@pytest.mark.parametrize("first", [0, 1])
def test_blogs_whose_sites_do_not_match_are_reached_whichever_came_first(named, take_down, first):
    blogs = [named("Bo"), named("Cy")]
    for blog in (blogs[first], blogs[1 - first]):
        blog.publish(ARTICLE)
    take_down(blogs[0].posts[0])
    assert carriers() == []


def test_another_blogs_comment_under_the_same_link_and_title_is_no_copy(named, take_down):
    take_down(named("Ann").publish(ARTICLE).posts[0])
    named("Bo").publish(item("Monsoon", LINK, text="Ann is right about the weather, though not about the tanks."))
    assert carriers() == ["Bo"]


def test_a_decision_outlives_the_removal_of_its_blog(named, take_down, api):
    ann = named("Ann").publish(ARTICLE)
    bo = named("Bo").publish(ARTICLE)
    take_down(ann.posts[0])
    removing.remove(ann.id)
    cy = named("Cy").publish(ARTICLE).publish(ARTICLE.replace("at last", "once more"))
    assert carriers() == []
    assert not Change.objects.filter(type="post.created", blog_id=cy.id)
    assert "Monsoon" not in str(api.get(f"blogs/{bo.id}/polls/"))


@pytest.mark.parametrize("entry", [ARTICLE, item("Monsoon", None, text=TEXT)], ids=["linked", "with no link or guid"])
def test_a_blog_that_is_removed_and_added_again_brings_nothing_back(named, site, take_down, entry):
    named("Ann").publish(ARTICLE)
    scraper = named("Scraper").publish(entry)
    before = scraper.posts[0]
    take_down(before)
    before.refresh_from_db()
    editing.edit(scraper.id, feed_url=f"{site.url}/moved")
    removing.remove(scraper.id)
    after = named("Scraper", path="/moved").publish(entry).row.posts.get()
    assert after.state == before.state
    assert after.excerpt == before.excerpt


@pytest.mark.parametrize(("days_old", "shown"), [(1, []), (900, ["Ann"])], ids=["the same page", "the author's"])
def test_a_decision_about_a_stock_page_is_about_that_one_alone(named, take_down, days_old, shown):
    def hello(days):
        date = datetime(2026, 5, 1, tzinfo=UTC) - timedelta(days)
        return item("Hello world!", "https://ann.example/hello-world/", guid="https://ann.example/?p=1", date=date)

    taken_over = named("Ann", path="/ann").publish(hello(1))
    take_down(taken_over.posts[0])
    removing.remove(taken_over.id)
    named("Ann", path="/ann").publish(hello(days_old))
    assert carriers() == shown


def test_a_decision_about_a_preview_outlives_polls_and_approval(db, site, take_down, api):
    site.pages["/new"] = rss(ARTICLE, item("Kept"))
    blog_id = submit(f"{site.url}/new").blog_id
    poll_due()
    take_down(Post.objects.get(title="Monsoon"))
    site.pages["/new"] = rss(item("Later"), ARTICLE)
    editing.edit(blog_id, status="active")
    poll_due()
    assert sorted(api.titles()) == ["Kept", "Later"]


def test_erasing_only_hides_a_copy_and_staff_can_restore_that(named, staff):
    ann = named("Ann").publish(ARTICLE)
    bo = named("Bo").publish(ARTICLE)
    copy = bo.posts[0]
    staff.expect(204, "DELETE", f"posts/{ann.posts[0].pk}/")
    assert carriers() == []
    assert staff.expect(200, "PATCH", f"posts/{copy.pk}/", {"hidden": False})["state"] == "public"
    assert bo.publish(ARTICLE.replace("at last", "once more")).posts[0].excerpt.endswith("once more.")


def test_copy_of_never_names_a_post_that_has_gone(named, api):
    ann, bo, _ = (named(name).publish(ARTICLE) for name in ("Ann", "Bo", "Cy"))
    removing.remove(ann.id)
    assert {post.blog.name: post.copy_of for post in Post.objects.all()} == {"Bo": None, "Cy": bo.posts[0].pk}


def test_retention_is_no_decision_about_an_article(named, settings):
    undated = item("Monsoon", LINK, text=TEXT)
    ann = named("Ann").publish(undated)
    settings.KEEP_POSTS_DAYS = 10
    retention.prune_hourly(timezone.now() + timedelta(days=11))
    named("Bo").publish(undated)
    assert carriers() == ["Bo"]
    assert ann.row.posts.get().set_aside == Post.SetAside.EXPIRED


@pytest.mark.parametrize("feeds", [("/feed/@ann", "/feed/@mal"), ("/feed-1", "/feed-2")])
def test_on_a_shared_host_an_old_post_cannot_be_rewritten_into_anothers_article(member, site, api, feeds):
    ann, mal = (member(path=path, name=path, site=f"{site.url}/@ann") for path in feeds)
    year_ago = ago(days=365)
    link = f"{site.url}/@ann/rain"
    mal.publish(item("Old", f"{site.url}/@mal/old", guid="7", date=year_ago, text="Something else altogether."))
    ann.publish(item("Monsoon", link, date=ago(hours=1), text=TEXT))
    mal.publish(item("Monsoon", link, guid="7", date=year_ago, text=TEXT))
    assert [post["blog"]["id"] for post in api.everything("posts/")] == [ann.id]


def test_on_a_shared_host_an_article_is_the_blogs_whose_path_it_is_under(member, site, api):
    article = item("Monsoon", f"{site.url}/@ann/rain", text=TEXT)
    _, ann = (member(path=f"/feed/@{name}", site=f"{site.url}/@ann").publish(article) for name in ("mal", "ann"))
    assert [post["blog"]["id"] for post in api.everything("posts/")] == [ann.id]
