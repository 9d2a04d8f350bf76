"""Checks that the site in clients/web tells a reader the truth about what they have read and chosen."""

from playwright.sync_api import expect

from aggregator.models import Device
from tests.support.browsing import heading, press, serious_faults, switch_on, titles
from tests.support.sites import ago, item


def test_counts_and_earlier_views_follow_what_a_reader_does(page, put_up, member):
    tea = member(name="Tea").publish(*(item(f"Tea {n}", text=f"Cup {n}.", date=ago(hours=n)) for n in (1, 3, 5)))
    rain = member(name="Rain").publish(*(item(f"Rain {n}", date=ago(hours=n)) for n in (2, 4)))
    menu = page.get_by_role("navigation", name="Site").get_by_role("link", name="Following")
    counts = page.get_by_role("navigation", name="Unread posts by blog").get_by_role("link")
    page.goto(put_up().home)
    switch_on(page, "Bookmark Tea 5")
    page.goto(f"{page.url}?view=following&unread=true")
    expect(page.get_by_text("You follow no blog yet.")).to_be_visible()
    press(page, "Find blogs to follow", "link")
    switch_on(page, "Follow Tea")
    switch_on(page, "Follow Rain")
    expect(menu).to_have_text("Following5")
    page.go_back()
    expect(counts).to_have_text(["All blogs", "Tea 3", "Rain 2"])

    press(page, "Tea 1", "link")
    expect(menu).to_have_text("Following4")
    page.go_back()
    expect(counts).to_have_text(["All blogs", "Rain 2", "Tea 2"])
    assert serious_faults(page) == []
    unmark = page.get_by_role("button", name="Mark unread")
    expect(unmark).to_have_accessible_name("Mark unread: Tea 1")
    unmark.click()
    expect(counts).to_have_text(["All blogs", "Tea 3", "Rain 2"])
    expect(unmark).to_have_count(0)

    counts.last.click()
    expect(titles(page)).to_have_text(rain.titles)
    press(page, "Mark everything read")
    expect(page.get_by_text("You have read everything.")).to_be_visible()
    expect(menu).to_have_text("Following3")
    page.go_back()
    expect(titles(page)).to_have_text(tea.titles)

    titles(page).first.get_by_role("link").click()
    press(page, "Follow Tea")
    expect(menu.locator(".badge")).to_be_hidden()
    page.go_back()
    expect(page.get_by_text("You have read everything.")).to_be_visible()

    press(page, "Posts", "link")
    press(page, "Rain", "link")
    switch_on(page, "Mute Rain")
    press(page, "Posts", "link")
    expect(titles(page)).to_have_text(tea.titles)
    page.go_back()
    press(page, "Mute Rain")
    expect(page.get_by_role("button", name="Mute Rain")).to_have_attribute("aria-pressed", "false")
    page.go_forward()
    expect(titles(page)).to_have_count(5)

    Device.objects.all().delete()
    menu.click()
    expect(page.get_by_text("This device has been signed out. Enter a code")).to_be_visible()
    expect(heading(page)).to_have_text("Following")
