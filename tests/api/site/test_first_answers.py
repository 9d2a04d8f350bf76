"""Reads the served site as a browser with no script does, or a search engine, or a chat's preview."""

import re
from datetime import UTC, datetime, timedelta
from urllib.parse import quote, urljoin

import pytest
from selectolax.lexbor import LexborHTMLParser

from aggregator.models import AboutPage, Post, StoryPost
from aggregator.outputs.publishing import sitemaps
from aggregator.outputs.site.addresses import CHOSEN_VIEWS, NAMED_VIEWS
from aggregator.queries.listings.cursors import Cursor, Frozen, ListPosition
from aggregator.store.blogs import editing
from tests.support.heads import canonical, meta, sitemap_urls
from tests.support.instances import ROOT
from tests.support.servers import eventually
from tests.support.sites import item

HOME = "http://testserver/site/"
NASTY = '"><script>alert(1)</script></title>{{ site }}{blog}'


@pytest.fixture
def visit(db, client):
    def get(link, status=200):
        response = client.get(urljoin(HOME, link))
        assert response.status_code == status, link
        assert response["Content-Type"] == "text/html; charset=utf-8"
        assert response["Referrer-Policy"] == "origin"
        return LexborHTMLParser(response.text)

    return get


@pytest.fixture
def rain(blog, travel):
    text = f'<img src="https://blog.example/a.jpg"><p>{"It rained. " * 60}</p><p>The <em>end</em>.</p>'
    return blog.publish(item("Rain", date="2020-03-20T08:00:00", text=text, tags=["Travel", "Wet days"])).post("Rain")


def titles(page):
    return [node.text() for node in page.css("article h2")]


def test_a_post_is_whole_and_previewed_and_its_canonical_address_is_its_blogs(visit, rain, settings):
    page = visit(f"?post={rain.pk}")
    assert page.css_first("title").text() == "Rain · Blogwire"
    assert page.css_first("article .text em").text() == "end"
    assert canonical(page) == "https://blog.example/rain"
    assert meta(page, "description").startswith("It rained.")
    preview = [meta(page, name) for name in ("og:title", "og:type", "og:url", "og:image", "twitter:card")]
    assert preview == ["Rain", "article", f"{HOME}?post={rain.pk}", "https://blog.example/a.jpg", "summary_large_image"]
    settings.THUMBNAILS = True
    assert meta(visit(f"?post={rain.pk}"), "og:image").startswith(f"http://testserver/thumbnails/post/{rain.pk}/")
    Post.objects.update(is_sensitive=True)
    assert meta(visit("./"), "og:image") is None


def test_a_listing_has_excerpts_and_its_own_feed_and_a_summary_leads_to_its_blog(visit, rain, blog, client):
    page = visit("?tag=wet-DAYS")
    assert page.css_first("h1").text() == "Tagged Wet days"
    assert canonical(page) == f"{HOME}?tag=Wet+days"
    assert "It rained." in page.body.text()
    assert "The end" not in page.body.text()
    assert page.css_first("article h2 a").attributes["href"] == f"?post={rain.pk}"
    assert "tagged wet days" in client.get(page.css_first("link[type*=atom]").attributes["href"]).text
    editing.edit(blog.id, excerpt_only=True)
    assert visit("./").css_first("article h2 a").attributes["href"] == "https://blog.example/rain"
    assert "The end" not in visit(f"?post={rain.pk}").body.text()


def test_every_link_leads_to_a_page_in_the_visitors_language(visit, rain, blog, travel):
    AboutPage.objects.create(language="si", markdown="අපි ලියමු")
    travel.names = {"si": "සංචාර"}
    travel.save()
    pages = {}
    waiting = {"?lang=si"}
    while waiting:
        link = waiting.pop()
        pages[link] = page = visit(link)
        assert page.css_first("html").attributes["lang"] == "si", link
        links = {node.attributes["href"] for node in page.css("a:not([hreflang])")}
        waiting |= {link for link in links if "://" not in link} - pages.keys()
    views = [f"post={rain.pk}", f"blog={blog.id}", "month=2020-03", "tag=Wet+days", "sort=popular&window=all"]
    assert {f"?{view}&lang=si" for view in views} < pages.keys()
    assert pages["?category=travel&lang=si"].css_first("h1").text() == "සංචාර"
    assert "අපි ලියමු" in pages["?view=about&lang=si"].body.text()

    page = pages["?view=blogs&lang=si"]
    own = f"{HOME}?view=blogs"
    alternates = {node.attributes["hreflang"]: node.attributes["href"] for node in page.css("link[hreflang]")}
    assert alternates == {"en": own, "x-default": own, "si": canonical(page), "ta": f"{own}&lang=ta"}
    assert page.css_first("a[hreflang=en]").attributes["href"] == "?view=blogs&lang=en"
    assert page.css_first("form [name=lang]").attributes["value"] == "si"


def test_later_pages_lead_through_every_post_and_are_not_indexed(visit, blog, django_assert_max_num_queries):
    start = datetime(2020, 3, 1, tzinfo=UTC)
    blog.publish(*(item(f"Post {n}", date=start + timedelta(hours=n)) for n in range(25)))
    newest_first = [f"Post {n}" for n in reversed(range(25))]
    for link, order in {
        "./": newest_first,
        f"?blog={blog.id}": newest_first,
        "?month=2020-03": newest_first[::-1],
    }.items():
        with django_assert_max_num_queries(10):
            first = visit(link)
        second = visit(first.css_first("a[rel=next]").attributes["href"])
        assert titles(first) + titles(second) == order
        assert (meta(first, "robots"), meta(second, "robots")) == (None, "noindex")
        assert titles(visit(second.css_first("a[rel=prev]").attributes["href"])) == titles(first)


def test_popular_looks_back_a_week_unless_a_period_is_chosen(visit, rain):
    Post.objects.filter(pk=rain.pk).update(clicks=2, heat=1)
    found = [titles(visit(link)) for link in ("?sort=popular", "?sort=popular&window=all", "?sort=trending")]
    assert found == [[], ["Rain"], ["Rain"]]


def test_a_later_page_of_an_expired_ranking_is_gone(visit):
    cursor = Cursor("popular", ListPosition(20, 1), Frozen(ranking_key=1, ranked_at=1))
    assert "out of date" in visit(f"?sort=popular&cursor={cursor}", 410).body.text()
    assert "nothing at this address" in visit(f"?cursor={Cursor('oldest', ListPosition(20, 1))}", 404).body.text()


def test_a_month_is_the_sites(visit, blog, move_to_zone):
    move_to_zone("Asia/Colombo")
    blog.publish(item("Late", date="2020-11-30T20:00:00"), item("Early", date="2020-11-30T18:00:00"))
    page = visit("?month=2020-12")
    assert [node.text() for node in page.css("article time, article h2")] == ["1 December 2020", "Late"]


def test_a_story_lists_its_posts(visit, rain, member):
    answer = member(site="https://other.example/").publish(item("Floods", "https://other.example/1")).post("Floods")
    for place, post in enumerate([rain, answer]):
        StoryPost.objects.create(post=post, story=rain.pk, place=place, last_at=post.listed_at)
    page = visit(f"?story={rain.pk}")
    assert (meta(page, "og:title"), titles(page)) == ("Rain", ["Rain", "Floods"])


def test_what_is_missing_or_hidden_is_a_404_page(visit, rain, blog):
    wrong = ["post=0", "post=x", f"post={'9' * 30}", "post=١", "story=1", "blog=0", "view=x", "tag=none"]
    wrong += ["tag=,", "month=2020-04", "month=0000-01", "month=2020-13", "category=x", "language=x", "cursor=x"]
    for query in wrong:
        assert visit(f"?{query}&lang=ta", 404).css_first("html").attributes["lang"] == "ta"
    editing.edit(blog.id, status="hidden")
    for query in (f"post={rain.pk}", f"blog={blog.id}", "tag=travel", "month=2020-03", f"month=2020-03&blog={blog.id}"):
        assert not re.search("Rain|A blog", visit(f"?{query}", 404).html)


def test_searches_and_private_views_are_not_indexed_and_the_private_ones_say_nothing(visit, rain, blog):
    assert titles(visit("?q=Rained")) == ["Rain"]
    assert "too long" in visit(f"?q={'a' * 3000}", 400).body.text()
    for query in ("q=rain", "view=blogs&q=a", "view=following", "view=saved", "view=you", "own=1", "request=key"):
        page = visit(f"?{query}")
        assert (meta(page, "robots"), canonical(page)) == ("noindex", None)
    assert visit(f"?own={blog.id}").html == visit("?own=999999").html
    assert "SECRET" not in visit("?request=SECRET").html


def test_text_stays_text(visit, blog, travel, settings):
    settings.SITE_NAME = settings.SITE_DESCRIPTION = NASTY
    blog.publish(item("Rain", 'https://blog.example/"x', date="2020-03-20T08:00:00", tags=["travel", '"><T>']))
    Post.objects.update(title=NASTY, author=NASTY, excerpt=NASTY, image_url='https://a.example/"onerror="x')
    editing.edit(blog.id, name=NASTY, description=NASTY, handle=NASTY)
    travel.name = NASTY
    travel.save()
    queries = ["", f"post={blog.posts[0].pk}", f"blog={blog.id}", "view=blogs", "view=archive", "category=travel"]
    queries += [f"q={quote(NASTY)}", "tag=%22%3E%3CT%3E", f"month=2020-03&blog={blog.id}", "q=%00%ff%0d%0aX:+y"]
    for query in queries:
        page = visit(f"?{query}")
        assert not page.css("script:not([src]), t, [onerror]")
        assert page.css_first("title").text().endswith(NASTY)
        assert meta(page, "description") == NASTY


def test_the_scripts_can_take_over_under_the_policy_of_index_html(visit):
    frame = LexborHTMLParser((ROOT / "clients/web/index.html").read_text())
    page = visit("./")
    scripted = [node.attributes["href"] for node in page.css('link[media="(scripting: enabled)"]')]
    assert scripted == [node.attributes["href"] for node in frame.css("link[rel=stylesheet]")]
    assert page.css_first("script[type=module]").attributes["src"] == "main.js"
    assert page.css_first("noscript link").attributes["href"] == "noscript.css"
    assert page.css_first("meta[http-equiv]").attributes == frame.css_first("meta[http-equiv]").attributes


def test_every_view_that_a_script_links_to_is_known():
    scripts = "".join(file.read_text() for file in (ROOT / "clients/web").rglob("*.js") if "vendor" not in file.parts)
    assert "blogs" in (named := set(re.findall(r'\bview: "(\w+)"', scripts)))
    assert named <= NAMED_VIEWS.keys()
    assert re.findall(r'^  \["(\w+)", \w+, (?:ID|/.+/)\],$', scripts, re.MULTILINE) == list(CHOSEN_VIEWS)


def test_all_spellings_share_one_cached_answer_which_a_removal_ends(lasting_cache, client, rain, staff):
    assert client.get("/site/")["X-Cache"] == "miss"
    for query in (
        "fbclid=1",
        "utm_source=a&x=%ff",
        "lang=en",
        "lang=xx",
        "sort=no&window=day",
        "post=&" + "a=1&" * 2000,
    ):
        assert client.get(f"/site/?{query}")["X-Cache"] == "hit"
    assert client.get(f"/site/?post={rain.pk}")["X-Cache"] == "miss"
    assert client.get(f"/site/?tag=x&post=00{rain.pk}")["X-Cache"] == "hit"
    staff.expect(200, "PATCH", f"posts/{rain.pk}/", {"hidden": True})
    eventually(lambda: "Rain" not in client.get("/site/").text, 2)
    assert client.get(f"/site/?post={rain.pk}").status_code == 404


@pytest.mark.parametrize("part_size", [5000, 4])
def test_the_sitemap_has_only_indexed_pages_that_are_their_own_canonical(
    visit, client, rain, blog, member, monkeypatch, part_size
):
    monkeypatch.setattr(sitemaps, "MAX_URLS_IN_A_PART", part_size)
    member()
    editing.edit(member().publish(item("Hidden", "https://other.example/1")).id, status="hidden")
    assert "Sitemap: http://testserver/sitemap.xml" in client.get("/robots.txt").text
    urls = sitemap_urls(client.get("/sitemap.xml").content)
    if part_size == 4:
        urls = [url for part in urls for url in sitemap_urls(client.get(part).content)]
    queries = [
        "view=blogs",
        "view=archive",
        "view=join",
        "view=about",
        "category=travel",
        "month=2020-03",
        f"blog={blog.id}",
    ]
    assert urls == [HOME, *(f"{HOME}?{query}" for query in queries)]
    assert [canonical(visit(url)) for url in urls] == urls
    assert client.get("/sitemap-part-3.xml").status_code == 404
