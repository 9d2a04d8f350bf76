"""Reads the site in clients/web, in a browser."""

import re
from html import escape
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from aggregator.models import Category
from aggregator.store.blogs import editing
from aggregator.store.learning import rounds
from aggregator.store.posts import mentions
from aggregator.store.posts.clicks import count_click
from demo.pictures import landscape
from demo.sounds import chimes
from tests.support.browsing import heading, hosts, press, serious_faults, titles
from tests.support.servers import eventually
from tests.support.sites import Reply, ago, item

MARKUP = "<img src=x onerror=alert(1)>"
JOURNEY = "යාපනයට දුම්රියෙන්"
SEA = "صباح في ميناء الصيادين"
BRIDGE = "The old iron footbridge over the canal opened again on Sunday, after repairs to its railings."


@pytest.fixture
def community(member, site, travel):
    Category.objects.get_or_create(slug="news", defaults={"name": "News", "rules": "news"})
    site.pages |= {
        "/hills.jpg": landscape("hills", 600, 400),
        "/a.wav": Reply(chimes("a"), headers={"Content-Type": "audio/wav"}),
    }
    diary, news, answerer = (member(name=name, site=f"{site.url}/{name}/") for name in ("Diary", "News", "Answers"))
    diary.publish(*(item(f"Post {n}", f"{site.url}/{n}", text=f"Day {n}.", date=ago(days=n)) for n in range(1, 46)))
    text = (
        f'<p>🌉🌉 {BRIDGE}<a href="#note">1</a></p><a href="{site.url}/big"><img src="{site.url}/hills.jpg"></a>'
        f'<pre>{"wide " * 80}</pre>{"<p>More.</p>" * 40}<p id="note">{escape(MARKUP)}</p>'
    )
    sound = f'<enclosure url="{site.url}/a.wav" type="audio/wav" length="0"/>'
    news.publish(
        item(
            "Footbridge reopens",
            f"{site.url}/bridge",
            text=text,
            tags=["Kingston, Ontario", "news"],
            more=sound,
            date=ago(hours=5),
        ),
        item(JOURNEY, f"{site.url}/journey", tags=["travel", "Kingston"], date=ago(hours=6)),
        item(SEA, f"{site.url}/sea", text=f"{SEA}.", date="2018-12-31T23:00:00Z"),
    )
    answer = f'We walked over <a href="{site.url}/bridge">the footbridge</a> by the canal, and admired the railings.'
    answerer.publish(item("Over the footbridge", f"{site.url}/over", text=answer, date=ago(hours=4)))
    editing.edit(answerer.id, name=MARKUP)
    mentions.update_links()
    return diary, news


def test_every_view_has_an_address_and_back_returns_to_the_place(page, put_up, community, site):
    rounds.learn()
    web = put_up(BLOGWIRE_THUMBNAILS="on")

    def is_at(query, name):
        expect(page).to_have_url(web.home + query)
        expect(heading(page)).to_have_text(name)
        page.reload()
        expect(heading(page)).to_have_text(name)

    page.goto(web.home)
    expect(titles(page)).to_have_text([post["title"] for post in web.call("posts/").json()["results"]])
    expect(page).to_have_title("Hill Blogs")
    expect(page.locator(".story")).to_contain_text(["Footbridge reopens"])
    expect(page.locator(".card .blog").first).to_have_text(MARKUP)
    expect(page.locator(".thumbnail img")).to_have_js_property("naturalWidth", 320)
    for shown in (40, 49):
        press(page, "More posts")
        expect(titles(page)).to_have_count(shown)
    deep = page.get_by_role("link", name="Post 40")
    deep.scroll_into_view_if_needed()
    place = deep.bounding_box()
    deep.click()
    expect(page).to_have_title("Post 40 · Hill Blogs")
    page.go_back()
    expect(deep).to_be_focused()
    eventually(lambda: deep.bounding_box() == place)
    page.go_forward()
    is_at(f"?post={community[0].post('Post 40').pk}", "Post 40")
    page.go_back()

    press(page, "A story in 2 blogs", "link")
    is_at(f"?story={web.call('stories/').json()['results'][0]['id']}", "Footbridge reopens")
    expect(page.locator(".card .title")).to_have_text(["Footbridge reopens", "Over the footbridge"])
    page.go_back()

    press(page, "Travel", "link")
    is_at("?category=travel", "Posts")
    expect(titles(page)).to_have_text([JOURNEY])
    page.get_by_label("Search posts").fill("canal footbridges")
    page.keyboard.press("Enter")
    is_at("?q=canal+footbridges", "Search: canal footbridges")
    expect(page.locator(".card", has_text="reopens").locator("mark")).to_have_text(["footbridge", "canal"])

    press(page, "Footbridge reopens", "link")
    bridge = community[1].post("Footbridge reopens").pk
    is_at(f"?post={bridge}", "Footbridge reopens")
    for name in ("Posts that link to this one", "Related posts"):
        expect(page.locator("section", has_text=name)).to_contain_text("Over the footbridge")
    play = "async (audio) => { audio.muted = audio.loop = true; await audio.play(); return audio.duration }"
    assert page.locator("audio").evaluate(play) == 8
    eventually(lambda: web.call(f"posts/{bridge}/").json()["clicks"] == 1)
    press(page, "Archive", "link")
    playing = page.get_by_role("complementary", name="Now playing")
    expect(playing).to_contain_text("Footbridge reopens")
    expect(playing.locator("audio")).to_have_js_property("paused", False)
    page.go_back()
    expect(playing).to_be_hidden()
    expect(page.locator(".whole audio")).to_have_js_property("paused", False)
    page.locator("audio").evaluate("(audio) => audio.pause()")
    press(page, "1", "link")
    expect(page.locator(":target")).to_have_text(MARKUP)
    expect(page.locator(":target")).to_be_in_viewport()
    page.go_back()
    expect(heading(page)).to_be_in_viewport()
    press(page, "Kingston, Ontario", "link")
    is_at("?tag=Kingston%2C+Ontario", "Tagged Kingston, Ontario")
    expect(titles(page)).to_have_text(["Footbridge reopens"])

    press(page, "Archive", "link")
    page.get_by_role("link", name="December 2018").click()
    is_at("?month=2018-12", "December 2018")
    expect(titles(page)).to_have_text([SEA])
    press(page, "Blogs", "link")
    page.get_by_label("Find a blog").fill("news")
    press(page, "Find")
    is_at("?view=blogs&q=news", "Blogs")
    expect(page.locator(".members .blog")).to_have_text(["News"])
    press(page, "News", "link")
    is_at(f"?blog={community[1].id}", "News")
    expect(titles(page)).to_have_text(community[1].titles)

    for query in ("?post=99999", "?post=..", "?month=2018-13", "?view=constructor"):
        page.goto(web.home + query)
        expect(heading(page)).to_have_text("Not found")
    assert hosts(page) == {urlsplit(url).netloc for url in (site.url, web.url)}


def test_axe_finds_no_serious_fault_in_the_light_or_on_a_dark_phone_from_right_to_left(page, put_up, community, api):
    rounds.learn()
    web = put_up()
    news = community[1]
    page.goto(f"{web.home}?blog={news.id}")
    for name in ("Follow News", "Bookmark Footbridge reopens"):
        press(page, name)
        expect(page.get_by_role("button", name=name)).to_have_attribute("aria-pressed", "true")
    request = api.post("submissions/", {"url": news.url})["status_url"].split("/")[-2]
    queries = [
        "",
        "q=footbridge",
        f"post={news.posts[0].pk}",
        f"blog={news.id}",
        "tag=travel",
        "month=2018-12",
        "post=0",
    ]
    queries += [f"view={view}" for view in ("following", "saved", "blogs", "archive", "about", "join", "you")]
    for query in (*queries, f"own={news.id}", f"request={request}"):
        page.goto(f"{web.home}?{query}")
        expect(heading(page)).to_be_attached()
        expect(page.locator(".columns .part:empty:not(.whole + *)")).to_have_count(0)
        for width, scheme, direction in ((1280, "light", "ltr"), (320, "dark", "rtl")):
            page.set_viewport_size({"width": width, "height": 700})
            page.emulate_media(color_scheme=scheme)
            page.evaluate("(direction) => document.dir = direction", direction)
            assert serious_faults(page) == [], (query, scheme)
    page.evaluate("document.body.append(document.createElement('button'))")
    assert serious_faults(page), "the check can fail"


def test_readers_are_sent_on_to_the_blogs(page, put_up, member, site):
    site.pages |= dict.fromkeys(["/part", "/whole"], Reply("The blog", headers={"Content-Type": "text/html"}))
    member(name="Reticent").set(excerpt_only=True).publish(item("Withheld", text="It was long.", date=ago(days=3)))
    blog = member(name="Tea").publish(
        item("Part", f"{site.url}/part", text="It began […]", date=ago(days=1)),
        item("Whole", f"{site.url}/whole", text="It ended.", date=ago(days=2)),
    )
    blog.row.posts.update(author="Ann", reading_minutes=4, comments=3, comments_url="https://blog.example/c")
    web = put_up()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(web.home)
    figures = ["4 min readOpens on the blog3 comments", "4 min read3 comments", "Opens on the blog"]
    expect(page.locator(".card .foot .facts")).to_have_text(figures)
    expect(page.locator(".card .byline").first).to_have_text("TTeaAnn1 day ago")
    with page.expect_popup() as opened:
        press(page, "Part", "link")
    expect(opened.value).to_have_url(f"{site.url}/part")
    eventually(lambda: blog.post("Part").clicks == 1)

    press(page, "1 day ago", "link")
    expect(page.locator(".ending")).to_have_text("This is only a summary.Read the rest on Tea3 comments")
    page.go_back()
    press(page, "Whole", "link")
    expect(page.locator(".ending").get_by_role("link")).to_have_text(["Read it on Tea", "3 comments"])
    expect(page.get_by_role("link", name="3 comments")).to_have_attribute("href", "https://blog.example/c")
    expect(page.locator("link[rel=canonical]")).to_have_attribute("href", f"{site.url}/whole")
    press(page, "Share")
    expect(page.get_by_text("The link has been copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == f"{site.url}/whole"
    page.go_back()
    expect(page.locator("link[rel=canonical]")).to_have_count(0)


def test_the_served_site_reads_with_no_script_and_the_scripts_take_it_over(page, serve, blog):
    blog.publish(item(r"Roots of $\sqrt{x}$", "https://blog.example/roots", text=BRIDGE, tags=["walks"]))
    home = f"{serve(BLOGWIRE_SITE_NAME='Hill Blogs').url}/site/"
    plain = page.context.browser.new_page(java_script_enabled=False)
    plain.goto(home)
    press(plain, "සිංහල", "link")
    plain.get_by_role("link", name="Roots").click()
    expect(plain.get_by_text(BRIDGE)).to_be_visible()
    expect(plain.get_by_role("link", name="සංරක්ෂිතය")).to_be_visible()
    expect(plain.locator("body")).to_have_css("max-width", "704px")

    page.goto(plain.url)
    expect(heading(page).locator("msqrt")).to_be_visible()
    expect(page.get_by_text(BRIDGE)).to_have_count(1)
    expect(page.locator("link[rel=canonical]")).to_have_attribute("href", "https://blog.example/roots")
    press(page, "ලිපි", "link")
    expect(titles(page).locator("msqrt")).to_be_visible()
    expect(page).to_have_title("Hill Blogs")
    expect(page.locator("link[rel=canonical], meta[property]")).to_have_count(0)
    assert hosts(page) == {urlsplit(home).netloc}
    preloaded = page.locator("link[rel=modulepreload]").evaluate_all("(links) => links.map((link) => link.href)")
    on_demand = {url.removeprefix(home) for url in page.asked if url.endswith(".js") and url not in preloaded}
    assert {name.split("/")[0] for name in on_demand} <= {"formulas", "vendor"}


def test_rare_languages_fold_away_and_a_readers_language_is_kept(page, put_up, blog):
    english = [item(f"Post {n}", text=f"{BRIDGE} {n}", tags=["walks"], date=ago(hours=n)) for n in range(60)]
    sinhala = [item(f"{JOURNEY} {n}", f"https://blog.example/{n}", tags=["walks"], date=ago(days=9)) for n in range(3)]
    blog.publish(*english, *sinhala, item(SEA, "https://blog.example/sea", date=ago(days=10)))
    for category in Category.objects.all():
        blog.publish(item(category.name, text=BRIDGE, tags=[category.slug], date=ago(days=20)))
    home = put_up(BLOGWIRE_SITE_DESCRIPTION="We write of the hills, the canals and whatever else comes to mind.").home
    offered = page.get_by_role("navigation", name="Language").get_by_role("link")
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(home)
    expect(page.get_by_text("We write of the hills")).to_be_in_viewport()
    expect(page.locator(".card").first).to_be_in_viewport(ratio=1)
    assert min(link.bounding_box()["height"] for link in page.get_by_role("banner").get_by_role("link").all()) >= 44
    expect(offered).to_have_text(["All languages", "English", "සිංහල"])
    press(page, "1 more")
    expect(offered).to_have_count(4)

    press(page, "සිංහල", "link")
    for query in ("", "?tag=walks"):
        page.goto(home + query)
        expect(titles(page)).to_have_count(3)
        expect(offered.and_(page.locator("[aria-current]"))).to_have_text("සිංහල")
    press(page, "All languages", "link")
    press(page, "Posts", "link")
    expect(titles(page)).to_have_count(20)


def test_a_title_runs_in_its_own_direction_and_a_keyboard_reaches_it(page, put_up, community):
    page.goto(f"{put_up().home}?blog={community[1].id}")
    expect(titles(page)).to_have_count(3)
    directions = titles(page).evaluate_all("(titles) => titles.map((title) => getComputedStyle(title).direction)")
    assert directions == ["ltr", "ltr", "rtl"]

    def next_tab_reaches(target):
        page.keyboard.press("Tab")
        return target.evaluate("(node) => node === document.activeElement")

    def tab_to(target):
        eventually(lambda: next_tab_reaches(target), 20, pause=0)
        page.keyboard.press("Enter")

    tab_to(page.get_by_role("link", name="Skip to the content"))
    expect(page.get_by_role("link", name="Footbridge reopens")).to_be_focused()
    bookmark = page.get_by_role("button", name=f"Bookmark {JOURNEY}")
    tab_to(bookmark)
    expect(bookmark).to_have_attribute("aria-pressed", "true")
    expect(bookmark).to_be_focused()
    tab_to(page.get_by_role("link", name=SEA))
    expect(heading(page)).to_have_text(SEA)
    expect(heading(page)).to_be_focused()


def test_only_what_somebody_has_opened_is_popular_or_most_read(page, put_up, community):
    count_click(community[1].post(JOURNEY), "a visitor", "Firefox")
    for visitor in "abcd":
        count_click(community[0].post("Post 40"), visitor, "Firefox")
    web = put_up()
    page.goto(f"{web.home}?sort=popular")
    expect(titles(page)).to_have_text([JOURNEY])
    expect(page.get_by_role("navigation", name="Period").locator("[aria-current]")).to_have_text("Past week")
    expect(page.locator(".panel", has_text="Most read blogs").locator(".blog")).to_have_text(["News"])
    press(page, "All time", "link")
    expect(titles(page)).to_have_text(["Post 40", JOURNEY])
    expect(page.get_by_role("img", name="Spice 3 of 5: 4 visits")).to_be_visible()
    press(page, "Trending", "link")
    expect(titles(page)).to_have_text([JOURNEY, "Post 40"])
    page.locator("section", has_text="Trending topics").get_by_role("link", name="footbridge").click()
    expect(titles(page)).to_have_text(["Over the footbridge", "Footbridge reopens"])
    page.goto(f"{web.home}?view=blogs&sort=popular")
    expect(page.locator(".members .blog")).to_have_text(["Diary", "News"])
    page.goto(f"{web.home}?sort=popular&category=news")
    expect(page.get_by_text("Nobody has opened a post")).to_be_visible()


def test_a_failed_request_says_so_where_the_reader_is_looking(page, put_up, community):
    web = put_up()
    page.goto(web.home)
    expect(titles(page)).to_have_count(20)
    web.kill()
    for name in ("Bookmark Post 9", "More posts"):
        press(page, name)
        said = page.locator(".action", has=page.get_by_role("button", name=name)).get_by_role("alert")
        expect(said).to_have_text("The site is not answering.")
        expect(said).to_be_in_viewport()
    expect(page.get_by_role("button", name="Bookmark Post 9")).to_have_attribute("aria-pressed", "false")
    expect(page.get_by_text("Reconnecting")).to_be_in_viewport()

    press(page, "Travel", "link")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(titles(page)).to_have_count(0)
    fresh = page.context.new_page()
    fresh.goto(page.url)
    expect(fresh.get_by_role("alert")).to_have_text("The site is not answering.")
    web.start("web")
    for tab in (fresh, page):
        press(tab, "Try again")
        expect(titles(tab)).to_have_text([JOURNEY])
    fresh.close()

    page.route(re.compile("/stories/"), lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    press(page, "Everything", "link")
    expect(titles(page)).to_have_count(20)
    expect(page.get_by_role("alert")).to_have_text(["The site is not answering."])


def test_another_api_can_be_named_only_on_ones_own_machine(page, put_up, site):
    def as_a_public_site(route):
        reply = site.pages[urlsplit(route.request.url).path]
        route.fulfill(body=reply.body, headers=reply.headers)

    put_up()
    page.route("http://blogs.example/**", as_a_public_site)
    for host, is_taken in (("http://blogs.example", False), (site.url, True)):
        page.goto(f"{host}/planet/?view=join&api={site.url}")
        expect(heading(page)).to_be_visible()
        assert (f"{site.url}/api/v1/" in page.asked) == is_taken
