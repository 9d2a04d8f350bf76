import json

import pytest

from tests.support.sites import Reply, ago, item, rss

START = ago(days=30)


def posts(*numbers, dated=True):
    return [item(f"Post {n}", date=START.replace(hour=n) if dated else None) for n in numbers]


def page(numbers, following=None, dated=True):
    return rss(*posts(*numbers, dated=dated), head=f'<atom:link rel="next" href="{following}"/>' if following else "")


def stored(blog):
    return sorted(int(title.split()[1]) for title in blog.titles)


@pytest.mark.parametrize("dated", [True, False])
def test_a_gap_is_filled_from_the_next_pages_and_no_further(blog, site, dated):
    site.pages |= {"/2": page([6, 5], "/3", dated), "/3": page([5, 4, 3, 2, 1], "/4", dated)}
    blog.answer(page([3, 2], "/never", dated)).answer(page([8, 7], "/2", dated))
    assert stored(blog) == [2, 3, 4, 5, 6, 7, 8]
    assert [seen.path for seen in site.requests] == [blog.path, blog.path, "/2", "/3"]
    blog.answer(page([9, 8], "/2", dated))
    assert len(site.requests) == 5
    assert not blog.row.posts.filter(check_at__isnull=False)


def test_json_feed_names_its_next_page(blog, site):
    def feed(*numbers, **rest):
        items = [{"id": n, "title": f"Post {n}"} for n in numbers]
        return json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "A", "items": items, **rest})

    site.pages["/2"] = feed(4, 3)
    assert stored(blog.answer(feed(2, 1)).answer(feed(6, 5, next_url=site.url + "/2"))) == [1, 2, 3, 4, 5, 6]


def test_wordpress_has_pages_without_naming_them(blog):
    def wordpress(seen):
        newest = 8 - 2 * int(seen.path.partition("paged=")[2] or 1)
        return rss(*posts(newest, newest - 1), head="<generator>https://wordpress.org/?v=6.8</generator>")

    assert stored(blog.publish(*posts(2, 1)).answer(wordpress)) == [1, 2, 3, 4, 5, 6]


def test_pages_without_end_are_left_after_ten(blog, site):
    site.pages["/more"] = lambda seen: page([len(site.requests) + 100], f"/more?{len(site.requests)}", dated=False)
    blog.publish(*posts(1)).answer(page([2], "/more"))
    assert len(site.asked("/more")) == 10


def test_a_next_page_that_fails_is_tried_at_the_next_polls_but_not_for_ever(member, site):
    site.pages["/2"] = Reply(status=503)
    lucky, unlucky = (member().publish(*posts(2, 1)).answer(page([6, 5], "/2")) for _ in range(2))
    assert stored(lucky) == [1, 2, 5, 6]
    assert "may have been missed" in lucky.row.health.last_error
    assert lucky.row.health.problem_code == "incomplete"
    errors = [bool(unlucky.poll().row.health.last_error) for _ in range(6)]
    assert errors[0]
    assert not errors[-1]
    site.pages["/2"] = page([4, 3])
    assert (stored(lucky.poll()), lucky.row.health.last_error) == ([1, 2, 3, 4, 5, 6], "")
