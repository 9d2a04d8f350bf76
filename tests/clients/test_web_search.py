"""Searches the site in clients/web, in a browser."""

import pytest
from playwright.sync_api import expect

from aggregator.store.blogs import editing
from aggregator.store.learning import vocabulary
from aggregator.store.posts import reindexing
from tests.support.browsing import heading, press, serious_faults, titles
from tests.support.sites import ago, item

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def web(member, put_up, page):
    pizzeria = member().publish(
        item("Pizza dough", text="Let the dough rest.", tags=["Pizza night"], date=ago(hours=1)),
        item("Bread", text="A dough for every day.", date=ago(hours=2)),
    )
    editing.edit(pizzeria.id, name=f"Pizzeria {MARKUP}")
    member(name="Walks").publish(item("A walk", date=ago(hours=3)))
    reindexing.reindex_posts()
    vocabulary.update_vocabulary()
    started = put_up()
    page.goto(started.home)
    return started


def test_the_box_offers_words_tags_and_blogs_to_the_keyboard_and_the_mouse(web, page):
    box = page.get_by_role("combobox", name="Search posts")
    options = page.get_by_role("listbox").get_by_role("option")
    box.fill("piz")
    expect(options).to_have_text(["pizzeria", "pizza", "Pizza night Tag", f"Pizzeria {MARKUP} Blog"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("listbox").get_by_role("option", selected=True)).to_have_text("pizza")
    assert serious_faults(page) == []
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Search: pizza")
    expect(options).to_have_count(0)

    box.fill("piz")
    expect(options).to_have_count(4)
    page.keyboard.press("Escape")
    expect(options).to_have_count(0)
    expect(box).to_have_value("piz")

    box.fill("pizz")
    options.last.click()
    expect(heading(page)).to_have_text(f"Pizzeria {MARKUP}")


def test_a_search_says_what_was_meant_how_many_it_found_and_where_the_partial_matches_start(web, page):
    page.goto(f"{web.home}?q=piza+dogh")
    expect(page.locator(".found")).to_have_text("Did you mean pizza dough?")
    press(page, "pizza dough", "link")
    expect(page.locator(".found")).to_have_text("2 posts")
    expect(titles(page)).to_have_text(["Pizza dough", "Bread"])
    expect(page.locator(".cards > *").nth(1)).to_have_text("Posts with some of the words")
    assert serious_faults(page) == []


def test_matching_blogs_stand_above_the_posts(web, page):
    page.goto(f"{web.home}?q=walks")
    blog = page.locator("section", has=page.get_by_role("heading", name="Blogs")).get_by_role("link", name="Walks")
    expect(titles(page)).to_have_text(["A walk"])
    assert blog.bounding_box()["y"] < titles(page).bounding_box()["y"]
