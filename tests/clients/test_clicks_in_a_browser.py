"""Checks which of a browser's requests count as clicks.

Chromium sends Sec-Fetch-Dest only to secure addresses. 127.0.0.1 counts as one, and plain.test does not.
"""

import pytest

from aggregator.models import Post
from tests.support.servers import eventually
from tests.support.sites import Reply, Site, item

IN_POSTS = [
    '<img src="{}">',
    '<img srcset="{} 1x">',
    '<picture><source srcset="{}"><img></picture>',
    '<video poster="{}"></video>',
    '<video src="{}" preload="auto"></video>',
    '<audio src="{}" preload="auto"></audio>',
]
IN_OTHER_PAGES = [
    '<link rel="prefetch" href="{}">',
    '<link rel="stylesheet" href="{}">',
    '<script src="{}"></script>',
    '<script>fetch("{}", {{ mode: "no-cors" }})</script>',
    '<iframe src="{}"></iframe>',
    '<object data="{}"></object>',
]


@pytest.fixture
def show(page, serve, blog, site):
    """Opens a page of another origin, in which each piece of markup names the click address of a post of its own."""

    def show(host, pieces):
        blog.publish(*(item(f"Post {n}", f"{site.url}/post-{n}") for n in range(len(pieces))))
        port = serve().port
        addresses = (f"http://{host}:{port}/go/{blog.post(f'Post {n}').pk}/" for n in range(len(pieces)))
        html = "".join(piece.format(address) for piece, address in zip(pieces, addresses, strict=True))
        site.pages["/"] = Reply(html, headers={"Content-Type": "text/html"})
        page.goto(site.url)

    return show


@pytest.mark.parametrize(("host", "pieces"), [("127.0.0.1", IN_POSTS + IN_OTHER_PAGES), ("plain.test", IN_POSTS)])
def test_nothing_that_a_page_loads_counts_as_a_click(show, site, host, pieces):
    show(host, pieces)
    eventually(lambda: all(site.asked(f"/post-{n}") for n in range(len(pieces))))
    assert list(Post.objects.filter(clicks__gt=0).values_list("title", flat=True)) == []


@pytest.mark.parametrize("host", ["127.0.0.1", "plain.test"])
def test_a_beacon_a_ping_a_new_tab_and_a_link_each_count(show, page, host):
    links = ['<a href="#" ping="{}">Ping</a>', '<a href="{}" target="_blank">Tab</a>', '<a href="{}">Link</a>']
    show(host, ['<script>navigator.sendBeacon("{}")</script>', *links])
    for name in ("Ping", "Tab", "Link"):
        page.get_by_role("link", name=name).click()
    eventually(lambda: Post.objects.filter(clicks=1).count() == 4)


def test_a_blog_sees_the_origin_that_sent_a_reader_and_never_a_path(page, serve, member, site, cleanup):
    host = Site()
    cleanup.callback(host.close)
    host.pages["/tea"] = Reply("<p>Tea</p>", headers={"Content-Type": "text/html"})
    blog = member(on=host).publish(item("Tea", f"{host.url}/tea"))
    web = serve()
    link = f'<a href="{web.url}/go/{blog.post("Tea").pk}/">Tea</a>'

    def referer_of_a_click():
        host.requests.clear()
        page.get_by_role("link", name="Tea").click()
        page.wait_for_url(f"{host.url}/tea")
        return host.asked("/tea")[0].headers.get("referer")

    # This front end is on another origin, and would give away its whole address.
    site.pages["/"] = Reply(link, headers={"Content-Type": "text/html", "Referrer-Policy": "unsafe-url"})
    page.goto(f"{site.url}/?request=secret")
    assert referer_of_a_click() == f"{site.url}/"

    # This one shares the API's origin, as it does behind a proxy, and has the browser's own policy.
    page.route("**/front/*", lambda route: route.fulfill(body=link, content_type="text/html"))
    page.goto(f"{web.url}/front/?request=secret")
    assert referer_of_a_click() == f"{web.url}/"

    # A feed's landing page links straight to the blog.
    page.goto(f"{web.url}/api/v1/posts.atom?q=tea")
    assert referer_of_a_click() == f"{web.url}/"
