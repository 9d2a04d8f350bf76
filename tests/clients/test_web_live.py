"""Watches the site in clients/web while posts come and go."""

import pytest
from playwright.sync_api import expect

from aggregator.models.transitions import Event
from aggregator.store.posts import articles, moderating
from tests.support.browsing import heading, press, titles
from tests.support.nginx import Nginx
from tests.support.sites import ago, item

ITEMS = [item(f"Post {number}", date=ago(days=number)) for number in range(1, 31)]
PLACES = "(cards) => cards.map((card) => card.getBoundingClientRect().top)"


def notice(page):
    return page.locator(".notice").get_by_role("button")


def test_new_posts_wait_behind_a_notice_and_nothing_moves(page, put_up, blog):
    blog.publish(*ITEMS)
    page.goto(put_up().home)
    page.get_by_role("link", name="Post 9").scroll_into_view_if_needed()
    places = page.locator(".card").evaluate_all(PLACES)

    edited = item(
        "Post 1, corrected",
        blog.post("Post 1").url,
        guid=blog.post("Post 1").guid,
        date=blog.post("Post 1").published_at,
    )
    moderating.apply_to_posts(blog.row.posts.filter(title__in=["Post 2", "Post 3", "Post 4"]), Event.HIDE)
    blog.publish(item("Breaking", text="It broke."), edited, item("Found late", date=ago(days=5, hours=12)), *ITEMS[1:])
    expect(notice(page)).to_have_text("Show 2 new posts")
    expect(notice(page)).to_be_in_viewport()
    expect(titles(page)).to_have_text(["Post 1, corrected", *(f"Post {number}" for number in range(5, 21))])
    assert page.locator(".card").evaluate_all(PLACES) == places

    notice(page).click()
    expect(titles(page)).to_have_text(blog.titles[:20])
    expect(page.get_by_role("link", name="Breaking")).to_be_focused()
    expect(titles(page).first).to_be_in_viewport()

    press(page, "Breaking", "link")
    expect(heading(page)).to_have_text("Breaking")
    blog.publish(item("While away"))
    page.go_back()
    expect(notice(page)).to_have_text("Show 1 new post")


def test_all_of_a_burst_is_announced_and_shown_though_most_of_it_is_moved_down(page, put_up, member):
    for number in range(6):
        member().publish(*(item(f"Post {number}.{day}", date=ago(days=day)) for day in range(1, 6)))
    page.goto(put_up().home)
    expect(titles(page)).to_have_count(20)
    member().publish(*(item(f"Burst {number}", date=ago(minutes=number)) for number in range(1, 13)))
    press(page, "Show 12 new posts")
    expect(titles(page).filter(has_text="Burst")).to_have_count(12)
    press(page, "More posts")
    expect(titles(page)).to_have_count(42)


def test_an_article_that_two_blogs_carry_is_neither_doubled_nor_dropped(page, put_up, member):
    group = member(name="Group")
    own = member(name="Own", site="https://own.example/")
    shared = item("Shared", "https://own.example/shared", text="The very same words.", date=ago(hours=1))
    group.publish(shared)
    page.goto(put_up().home)
    expect(titles(page)).to_have_text(["Shared"])

    own.publish(shared, item("Its own", date=ago(minutes=1)))
    articles.reconcile_waiting()
    expect(notice(page)).to_have_text("Show 1 new post")
    notice(page).click()
    expect(page.locator(".card .blog")).to_have_text(["Own", "Own"])

    moderating.apply_to_posts(own.row.posts.filter(title="Shared"), Event.RETRACT)
    articles.reconcile_waiting()
    notice(page).click()
    expect(page.locator(".card .blog")).to_have_text(["Own", "Group"])


@pytest.mark.deployment
def test_behind_the_nginx_example_it_goes_on_through_a_restart(page, serve, member, travel, tmp_path, cleanup):
    nginx = Nginx(tmp_path, cleanup)
    blog = member().publish(item("Before", tags=["travel"]), item("Goes", tags=["travel"]))
    home = f"https://127.0.0.1:{nginx.secure}"
    web = serve(BLOGWIRE_PUBLIC_URL=home, BLOGWIRE_SITE_URL=home, BLOGWIRE_RATE_LIMIT="600/minute")
    nginx.start(web)
    page.goto(f"{home}/?category=travel")
    press(page, "Bookmark Before")
    expect(page.get_by_role("button", name="Bookmark Before")).to_have_attribute("aria-pressed", "true")

    with page.expect_response(lambda response: "/stream/" in response.url and response.status == 502):
        web.kill()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    blog.publish(item("During", tags=["travel"]), item("Of another kind"))
    moderating.apply_to_posts(blog.row.posts.filter(title="Goes"), Event.HIDE)
    web.start("web")
    expect(notice(page)).to_have_text("Show 1 new post")
    expect(page.get_by_text("Reconnecting")).to_have_count(0)
    expect(titles(page)).to_have_text(["Before"])
    notice(page).click()
    expect(titles(page)).to_have_text(["During", "Before"])
    press(page, "Bookmarks", "link")
    expect(titles(page)).to_have_text(["Before"])
