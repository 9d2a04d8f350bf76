"""Uses the site in clients/web as a blogger who asks to join, and then as a member who looks at their figures."""

from django.utils import timezone
from playwright.sync_api import expect

from aggregator.core.catalogues import catalogue
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog, Ownership, Pick, Reader, Submission
from aggregator.operations.moderation.submissions import approve
from aggregator.store.posts import mentions
from aggregator.store.posts.clicks import count_click
from tests.support.browsing import press, serious_faults
from tests.support.sites import ago, item, page_naming, rss

NOT_FOUND = "There is nothing at the address that we were given. Check that it is right."


def test_an_applicant_mends_their_blog_hears_the_decision_and_sees_their_figures(page, put_up, site, member):
    sinhala = catalogue("si").phrases
    web = put_up()
    page.clock.install()
    page.goto(f"{web.home}?view=join&lang=si")
    page.get_by_label(sinhala["Your blog's address"]).fill("not an address")
    press(page, sinhala["Ask to join"])
    expect(page.get_by_text(sinhala["That is not a web address that we can use."])).to_be_visible()
    page.get_by_label(sinhala["Your blog's address"]).fill(f"{site.url}/kite")
    press(page, sinhala["Ask to join"])
    expect(page.get_by_text(sinhala["We are looking for its feed…"])).to_be_visible()
    poll_due()
    expect(page.get_by_text(sinhala[NOT_FOUND])).to_be_visible()
    expect(page.get_by_text("The server answered 404 Not Found.")).to_be_visible()
    assert Submission.objects.get().language == "si"

    site.pages["/kite"] = page_naming("/feed")
    site.pages["/feed"] = rss(item("Green tea", f"{site.url}/tea"), name="Kite", site=site.url)
    page.get_by_label(sinhala["The site's language"]).select_option(label="English")
    press(page, "Ask again", "link")
    press(page, "Ask to join")
    expect(page.get_by_text("We are looking for its feed…")).to_be_visible()
    poll_due()
    expect(page.get_by_text("Green tea")).to_be_visible()
    page.go_back()
    requests = page.locator("section", has_text="Your requests").get_by_role("listitem")
    expect(requests).to_have_text([f"{site.url}/kiteWaiting"])
    Submission.objects.earliest("pk").delete()  # The browser still has its key.
    page.reload()
    expect(requests).to_have_count(1)
    press(page, f"{site.url}/kite", "link")
    expect(page.get_by_text("It is waiting for an admin")).to_be_visible()
    page.clock.fast_forward("01:01:00")
    press(page, "Check again")
    expect(page.get_by_role("button", name="Check again")).to_be_hidden()
    approve(Submission.objects.get())
    press(page, "Look after your blog", "link")

    blog = Blog.objects.get()
    press(page, "Get a proof")
    expect(page.get_by_role("button", name="Look for it now")).to_be_visible()
    Ownership.objects.update(verified_at=timezone.now())
    for visitor in ("192.0.2.1", "192.0.2.2"):
        count_click(blog.posts.get(), visitor, "Firefox")
    Pick.objects.create(reader=Reader.objects.get(), kind="following", blog=blog, number=1)
    link = f'<a href="{site.url}/tea">Tea</a>'
    member(name="Rain").publish(*(item(f"On tea {n}", text=f"{n} {link}", date=ago(days=n + 1)) for n in range(6)))
    mentions.update_links()
    page.set_viewport_size({"width": 320, "height": 700})
    page.reload()
    expect(page.get_by_text("2 visits in the last 30 days")).to_be_visible()
    expect(page.get_by_text("1 follower", exact=True)).to_be_visible()
    linked = page.locator("section", has_text="Who has linked to you")
    linked.get_by_role("button", name="Show more").click()
    expect(linked.get_by_role("link", name="Rain")).to_have_count(6)
    feed = linked.get_by_role("link", name="Get these in your feed reader").get_attribute("href")
    assert b"linking to Kite" in web.call(feed).body
    assert serious_faults(page) == []
