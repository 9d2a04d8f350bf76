import threading
import time
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from aggregator.core.local_time import day_start, today
from aggregator.intake.ingest import quota
from aggregator.intake.pages import requesting, visiting
from aggregator.intake.pages.loop import read_due_pages
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog, BlogSite, Post, PostPage, QueueState
from aggregator.store.poll_queue import claiming, visits
from aggregator.store.poll_queue.requesting import poll_now
from tests.support.pages import SummaryBlog, article, pass_time, post_page
from tests.support.sites import Reply, ago, item, rss

PICTURE = '<img src="https://cdn.example/ella.jpg">'
WHOLE = article("Ella") * 5


def moved_to(url):
    return Reply(status=301, headers={"Location": url})


def test_a_page_is_read_once_and_no_poll_asks_for_it(blog):
    entry = blog.entry("Ella")
    assert blog.publish(entry).requests_for("Ella") == 0
    blog.read().read(blog.entry("Galle"), entry)
    BlogSite.objects.update(review_at=timezone.now())
    blog.read()
    assert (blog.requests_for("Ella"), blog.requests_for("Galle")) == (1, 1)
    assert len(blog.site.asked("/robots.txt")) == 1


@pytest.mark.parametrize("is_news", [False, True])
@pytest.mark.parametrize(
    ("fields", "requests"),
    [
        ({"text": WHOLE + PICTURE}, 0),
        ({"text": WHOLE}, 1),
        ({"text": PICTURE + "We set out…"}, 1),
        ({"more": '<m:rating xmlns:m="http://search.yahoo.com/mrss/">adult</m:rating>'}, 0),
    ],
)
def test_a_page_is_read_only_for_a_summary_or_a_missing_picture(blog, is_news, fields, requests):
    if is_news:
        blog.read(blog.entry("Galle"))
    assert blog.read(blog.entry("Ella", **fields)).requests_for("Ella") == requests


def test_a_first_import_reads_the_newest_twenty(blog):
    titles = [f"Day {number}" for number in range(23)]
    blog.read(*(blog.entry(title, date=ago(days=number + 1)) for number, title in enumerate(titles)))
    assert [blog.requests_for(title) for title in titles] == [1] * 20 + [0] * 3


def test_a_whole_post_from_an_earlier_version_needs_no_page(blog):
    blog.publish(blog.entry("Ella", text=WHOLE + PICTURE), blog.entry("Galle", text=PICTURE + "We set out…"))
    Post.objects.update(is_summary=None, reading_minutes=None)
    blog.read()
    assert (blog.requests_for("Ella"), blog.requests_for("Galle")) == (0, 1)


def test_the_home_page_and_an_episodes_file_are_no_posts_page(blog, site):
    episode = blog.entry("Ella", link=None, more=f'<enclosure url="{site.url}/1.mp3" type="audio/mpeg"/>')
    blog.read(episode, blog.entry("Galle", link=f"{site.url}/"))
    assert [seen.path for seen in site.requests] == ["/feed"]


def test_a_page_on_another_site_is_read_only_once_a_person_gives_that_site(db, site, other_site, staff):
    elsewhere = other_site()
    elsewhere.pages["/ella"] = post_page("Ella")
    blog = SummaryBlog(site, site=f"{elsewhere.url}/")
    blog.read(blog.entry("Ella", link=f"{elsewhere.url}/ella"))
    assert elsewhere.requests == []

    staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"url": f"{elsewhere.url}/"})
    blog.read()
    assert staff.titles("q=kingfisher") == ["Ella"]
    assert BlogSite.objects.get().platform == "127.0.0.2"


def test_the_site_by_which_a_blog_was_added_is_its_own(site, other_site, staff):
    burner = other_site()
    blog = SummaryBlog(site, "/unused")
    staff.expect(204, "DELETE", f"blogs/{blog.id}/")
    site.pages["/"] = f'<html><link rel="alternate" type="application/rss+xml" href="{burner.url}/ann"></html>'
    burner.pages["/ann"] = rss(blog.entry("Ella"), site=f"{site.url}/")
    staff.post("blogs/", {"url": site.url})
    poll_due()
    read_due_pages()
    assert staff.titles("q=kingfisher") == ["Ella"]


def test_a_redirect_is_followed_only_on_the_site_and_where_robots_may_go(blog, site, other_site, api):
    elsewhere = other_site()
    site.pages |= {"/robots.txt": "User-agent: *\nDisallow: /private", "/new": post_page("Ella")}
    targets = {"Ella": "/new", "Galle": f"{elsewhere.url}/galle", "Kandy": "/private", "Matara": "/posts/matara"}
    blog.read(*(blog.entry(title, moved_to(target)) for title, target in targets.items()))
    assert api.titles("q=kingfisher") == ["Ella"]
    assert elsewhere.requests == []
    assert site.asked("/private") == []
    assert not Post.objects.filter(page_due_at__isnull=False).exists()


@pytest.mark.parametrize(
    ("robots", "requests"),
    [
        ("User-agent: *\nDisallow: /posts/", 0),
        ("\ufeffuser-agent: BLOGWIRE\r\ndisallow: /*ella$\r\n\r\nUser-agent: *\r\nAllow: /", 0),
        ("User-agent: *\nDisallow: /\n\nUser-agent: Blogwire\nAllow: /", 1),
        ("User-agent: *\nDisallow: /\nAllow: /posts/ella", 1),
        ("User-agent: Otherbot\nDisallow: /", 1),
        ("User-agent: *\nDisallow: /posts/\n" + "# \0 padding\n" * 60_000, 0),
        (Reply(status=403), 1),
        (Reply(status=500), 0),
        (moved_to("/rules.txt"), 0),
    ],
    ids=["all", "by-name", "exempt", "longest", "other-name", "large", "4xx", "5xx", "moved"],
)
def test_robots_txt_is_obeyed(blog, site, robots, requests):
    site.pages |= {"/robots.txt": robots, "/rules.txt": "User-agent: *\nDisallow: /"}
    assert blog.read(blog.entry("Ella"), blog.entry("Galle")).requests_for("Ella") == requests
    assert len(site.asked("/robots.txt")) == 1


def test_pages_are_read_once_robots_txt_answers_again(blog, site, api):
    site.pages["/robots.txt"] = Reply(status=500)
    blog.read(blog.entry("Ella"))
    site.pages["/robots.txt"] = ""
    pass_time()
    blog.read()
    assert api.titles("q=kingfisher") == ["Ella"]


def test_a_short_crawl_delay_spaces_the_requests(blog, site):
    times = []
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.2"
    blog.read(*(blog.entry(title, lambda seen: times.append(time.monotonic()) or "") for title in ("Ella", "Galle")))
    assert times[1] - times[0] >= 0.2


def test_a_long_crawl_delay_leaves_the_next_page_to_a_later_visit(blog, site):
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 600"
    blog.read(blog.entry("Ella"), blog.entry("Galle", date=ago(days=2)))
    assert (blog.requests_for("Ella"), blog.requests_for("Galle")) == (1, 0)
    pass_time()
    assert blog.read().requests_for("Galle") == 1


def test_a_page_that_fails_holds_up_no_other_and_is_tried_again_later(blog, api):
    blog.read(blog.entry("Ella", Reply(status=500)), blog.entry("Galle", date=ago(days=2))).read()
    assert api.titles("q=kingfisher") == ["Galle"]
    assert blog.requests_for("Ella") == 1
    assert blog.row.health.last_error == ""
    blog.entry("Ella")
    pass_time()
    blog.read()
    assert api.titles("q=kingfisher&sort=latest") == ["Ella", "Galle"]


@pytest.mark.parametrize(("status", "requests"), [(500, 5), (404, 5), (429, 5), (403, 1), (410, 1)])
def test_a_page_that_keeps_failing_is_given_up(blog, status, requests):
    blog.publish(blog.entry("Ella", Reply(status=status)))
    for _ in range(7):
        blog.read()
        pass_time()
    assert blog.requests_for("Ella") == requests
    assert str(status) in PostPage.objects.get().problem


def test_a_page_over_the_limit_is_refused(blog, monkeypatch):
    monkeypatch.setattr(requesting, "MAX_PAGE_BYTES", 300)
    assert blog.read(blog.entry("Ella")).post("Ella").page_due_at is None
    assert PostPage.objects.get().has_more is None


def test_a_429_stops_the_platforms_pages_but_not_its_polls(blog, site):
    blog.read(blog.entry("Ella", Reply(status=429)), blog.entry("Galle", date=ago(days=2)))
    neighbour = SummaryBlog(site, "/other-feed")
    neighbour.read(neighbour.entry("Kandy"))
    assert (blog.requests_for("Galle"), neighbour.requests_for("Kandy")) == (0, 0)
    poll_now(Blog.objects.all(), QueueState.REQUESTED)
    assert poll_due() == 2

    blog.entry("Ella")
    pass_time()
    read_due_pages()
    assert PostPage.objects.filter(has_more=True).count() == 3


def test_a_platform_that_a_poll_has_paused_is_not_visited(blog):
    blog.publish(blog.entry("Ella"))
    claiming.pause_platform("127.0.0.1", timezone.now() + timedelta(minutes=5))
    assert blog.read().requests_for("Ella") == 0


def test_a_platform_has_one_visit_at_a_time_which_counts_among_its_four_requests(db, site):
    for number in range(5):
        blog = SummaryBlog(site, f"/feed-{number}")
        blog.publish(blog.entry(f"Day {number}"))
    visits.queue_reviews()
    assert len(visits.claim(10)) == 1
    assert visits.claim(10) == []
    poll_now(Blog.objects.all())
    assert len(claiming.claim(10).blogs) == 3


def test_a_slow_site_delays_no_other(blog, other_site):
    quick = SummaryBlog(other_site())
    quick_was_asked = threading.Event()
    quick.publish(quick.entry("Galle", lambda seen: quick_was_asked.set() or ""))
    blog.read(blog.entry("Ella", lambda seen: post_page("Ella") if quick_was_asked.wait(10) else ""))
    assert blog.post("Ella").reading_minutes == 1


def test_a_blog_that_has_spent_its_days_quota_waits_for_the_sites_midnight(blog, monkeypatch, settings):
    settings.SITE_TIME_ZONE = ZoneInfo("Asia/Colombo")
    monkeypatch.setattr(quota, "DAILY_BYTES", 2 * visiting.BYTES_PER_ATTEMPT)
    blog.read(*(blog.entry(title) for title in ("Ella", "Galle", "Kandy")))
    assert PostPage.objects.count() == 2
    assert BlogSite.objects.get().free_at == day_start(today() + timedelta(days=1))
    pass_time()
    BlogSite.objects.update(spent_on=today() - timedelta(days=1))
    blog.read()
    assert PostPage.objects.count() == 3


@pytest.mark.parametrize("status", ["pending", "held", "paused", "hidden"])
def test_only_an_active_blog_is_visited(blog, status):
    blog.publish(blog.entry("Ella")).set(status=status)
    assert blog.read().requests_for("Ella") == 0


def test_a_user_of_a_shared_host_is_read_by_the_hosts_robots_txt(db, site, api):
    blog = SummaryBlog(site, "/~ann/feed", site=f"{site.url}/~ann/")
    site.pages |= {"/~ann/ella": post_page("Ella"), "/~bo/galle": post_page("Galle"), "/robots.txt": "Allow: /"}
    blog.read(blog.entry("Ella", link=f"{site.url}/~ann/ella"), blog.entry("Galle", link=f"{site.url}/~bo/galle"))
    assert api.titles("q=kingfisher") == ["Ella"]
    assert site.asked("/~bo/galle") == []


def test_a_page_that_redirected_away_is_read_once_a_person_gives_that_site(blog, other_site, staff):
    elsewhere = other_site()
    elsewhere.pages["/ella"] = post_page("Ella")
    blog.read(blog.entry("Ella", moved_to(f"{elsewhere.url}/ella")))
    staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"url": f"{elsewhere.url}/"})
    blog.read()
    assert staff.titles("q=kingfisher") == ["Ella"]


def test_an_untitled_post_from_an_earlier_version_may_have_a_warning_and_is_not_read(blog):
    warned = "<p><strong>Content warning:</strong> the ending</p><hr><p>The butler did it.</p>"
    blog.publish(item(None, blog.site.url + blog.path_of("Ella"), text=warned))
    Post.objects.update(is_summary=None, is_sensitive=False)
    assert blog.read().requests_for("Ella") == 0
