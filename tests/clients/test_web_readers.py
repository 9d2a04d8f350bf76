"""Uses the site in clients/web as a reader and as a member."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from aggregator.models import Mark, Reader
from aggregator.store.credentials import new_device
from tests.support.browsing import press, serious_faults, switch_on, titles
from tests.support.sites import ago, item


def test_a_reader_follows_mutes_and_bookmarks_on_two_devices(page, put_up, member, no_tries_yet):
    tea = member(name="Tea").publish(item("Tea 0", text="Hot.", date=ago(hours=1)), item("Tea 1", date=ago(hours=3)))
    member(name="Rain").publish(item("Rain 0", date=ago(hours=2)), item("Rain 1", text="Wet.", date=ago(hours=4)))
    web = put_up()
    page.goto(web.home)
    press(page, "Rain 1", "link")
    assert not Reader.objects.exists()
    switch_on(page, "Bookmark Rain 1")
    switch_on(page, "Mute Rain")
    page.go_back()
    expect(titles(page)).to_have_text(tea.titles)
    press(page, "Tea 0", "link")
    switch_on(page, "Follow Tea")
    press(page, "You", "link")
    press(page, "Show a code")

    phone = page.context.browser.new_page()
    phone.goto(web.home)
    switch_on(phone, "Bookmark Rain 0")
    press(phone, "You", "link")
    for code in ("AAA-AAA-AAA", page.locator(".secret").inner_text().lower()):
        phone.get_by_label("Code from the other device").fill(code)
        press(phone, "Join the two")
        expect(phone.get_by_text("mistyped" if code.isupper() else "Rain")).to_be_visible()
    press(phone, "Bookmarks", "link")
    expect(titles(phone)).to_have_text(["Rain 0", "Rain 1"])
    press(phone, "Posts", "link")
    switch_on(phone, "Bookmark Tea 1")
    phone.go_back()
    press(phone, "Show 1 new post")
    expect(titles(phone)).to_have_text(["Tea 1", "Rain 0", "Rain 1"])
    unfollowed = member().publish(item("Not followed", date=ago(days=9)))
    phone.get_by_role("link", name="Following").click()
    expect(titles(phone)).to_have_text(tea.titles)
    press(phone, "Unread 1", "link")
    expect(titles(phone)).to_have_text(["Tea 1"])
    tea.publish(item("Not seen yet"))
    press(phone, "Mark everything read")
    expect(titles(phone)).to_have_text(["Not seen yet"])
    assert not Mark.objects.filter(blog=unfollowed.id).exists()

    press(page, "Sign other devices out")
    expect(page.get_by_text("Only this device is signed in")).to_be_visible()
    press(phone, "Bookmark Not seen yet")
    expect(phone.get_by_role("alert")).to_have_text("This device has been signed out.")
    press(phone, "Posts", "link")
    expect(titles(phone)).to_have_count(6)
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete everything")
    expect(page.get_by_text("Muted blogs")).to_have_count(0)
    assert not Reader.objects.exists()


def test_a_visitor_gives_an_app_a_password_and_ends_it_and_signs_devices_out(page, put_up, no_tries_yet):
    web = put_up()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def copied(name):
        press(page, f"Copy: {name}")
        expect(page.locator("dd", has=page.get_by_label(f"Copy: {name}"))).to_contain_text("Copied")
        return page.evaluate("navigator.clipboard.readText()")

    def make_password():
        press(page, "Make an app password")
        return copied("Address"), urlencode({"Email": copied("Username"), "Passwd": copied("Password")})

    def sign_in(address, form):
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        return web.call(f"{address}/accounts/ClientLogin", form.encode(), headers=headers).status

    page.goto(f"{web.home}?view=you")
    first = make_password()
    assert sign_in(*first) == 200
    assert serious_faults(page) == []
    other = new_device(Reader.objects.get(), "<b>Tablet</b>")
    page.reload()
    expect(page.locator("section", has_text="Feed reader apps")).to_contain_text("Last used")
    expect(page.locator(".secret")).to_have_count(0)
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "End the password")
    expect(page.get_by_role("button", name="Make an app password")).to_be_focused()
    assert sign_in(*first) == 401

    devices = page.locator("section", has_text="Your devices").locator("li .title")
    expect(devices).to_have_text(["Chrome", "<b>Tablet</b>"])
    press(page, "Sign out <b>Tablet</b>")
    expect(devices).to_have_text(["Chrome"])
    assert web.call("me/devices/", token=other).status == 401
    second = make_password()
    press(page, "Sign other devices out")
    expect(page.locator(".secret")).to_have_count(0)
    assert sign_in(*second) == 401
