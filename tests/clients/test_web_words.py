"""Reads the site in clients/web in other languages, and by another time zone than the visitor's."""

import json
import re

from playwright.sync_api import expect

from aggregator.models import AboutPage
from tests.support.browsing import heading, press, titles
from tests.support.sites import Reply, ago, item

# These are the only Latin letters that the site's own words have in Sinhala.
NAMES = "Hill Blogs|English|OPML|API|NetNewsWire|Reeder|Capy Reader|Read You|RSS Guard|FreshRSS|OR"


def test_the_site_speaks_its_language_or_the_visitors_by_its_own_clock(page, put_up, member, site, move_to_zone):
    move_to_zone("Asia/Colombo")
    AboutPage.objects.create(language="si", markdown="අපි **ලියමු**.")
    blog = member(name="කන්ද").publish(
        item("මධ්‍යම රාත්‍රිය", "https://blog.example/1", text="කන්ද උඩ වැස්ස.", date="2025-11-30T19:00:00Z"),
        item("යාපනයට", "https://blog.example/2", text="දුම්රියෙන් ගියෙමු.", tags=["සංචාර"], date=ago(hours=2)),
    )
    web = put_up(BLOGWIRE_LANGUAGE="si", BLOGWIRE_TIME_ZONE="Asia/Colombo")
    page.goto(web.home)
    expect(page.locator("html")).to_have_attribute("lang", "si")
    expect(page.locator(".card time")).to_have_text(["පැය 2කට පෙර", "2025 දෙසැම්බර් 1"])
    press(page, "සංරක්ෂිතය", "link")
    press(page, "2025 දෙසැම්බර් 1", "link")  # This is the month, with its count of posts.
    expect(titles(page)).to_have_text(["මධ්‍යම රාත්‍රිය"])
    press(page, "අප ගැන", "link")
    expect(page.locator(".content strong")).to_have_text("ලියමු")

    views = ("following", "saved", "blogs", "archive", "join", "you", "nothing")
    queries = ["", "sort=popular", "q=නැත", f"post={blog.posts[0].pk}", f"blog={blog.id}", f"own={blog.id}", "post=0"]
    for query in (*queries, *(f"view={view}" for view in views)):
        page.evaluate("(query) => import('./router.js').then(({ go }) => go(`?${query}`))", query)
        expect(heading(page)).to_be_attached()
        expect(page.locator(".columns .part:empty:not(.whole + *, :first-child:has(+ *))")).to_have_count(0)
        assert re.findall("[A-Za-z]+", re.sub(NAMES, "", page.locator("body").inner_text())) == [], query

    page.get_by_label("අඩවියේ භාෂාව").select_option(label="தமிழ்")
    expect(page.get_by_role("button", name="தேடு")).to_be_visible()
    page.goto(f"{web.home}?blog={blog.id}")
    expect(page.get_by_text("2 பதிவுகள்")).to_be_visible()

    # A catalogue that is only begun falls back to English, and its words stay text.
    begun = {"name": "x", "direction": "rtl", "months": list("ABCDEFGHIJKL"), "phrases": {"Archive": "<i>Old</i>"}}
    site.pages["/planet/languages/ta.json"] = Reply(json.dumps(begun))
    page.reload()
    expect(page.get_by_role("link", name="<i>Old</i>")).to_be_visible()
    expect(page.get_by_text("2 posts")).to_be_visible()
    expect(page.locator("body")).to_have_css("direction", "rtl")
