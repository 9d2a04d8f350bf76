from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from aggregator.admin import actions, dashboard, large_tables
from aggregator.models import Announcer, Blog, Change, Delivery, PollHealth, Post, SearchText, Submission, Webhook
from aggregator.store.posts import reports
from tests.support.blogs import bare_blogs

MAX_QUERIES = {
    "/admin/": 69,
    "blog/": 6,
    "blog/?q=kite&status__exact=active": 6,
    "blog/{blog}/change/": 16,
    "blog/{blog}/delete/": 4,
    "post/": 7,
    "post/?q=kite": 11,
    "post/?blog={blog}": 8,
    "group/": 4,
    "category/": 7,
    "submission/": 6,
    "delivery/": 9,
    "announcer/": 4,
    "reportedpost/": 6,
    "excludedsite/excluded/": 4,
    "webhook/": 4,
}


def fill(count):
    now = timezone.now()
    statuses = ["active", "held", "gone", "pending"]
    blogs = bare_blogs(Blog(name="Kite", words=" kite ", status=status) for status in statuses * count)
    PollHealth.objects.update(moved_to="https://a.example/")
    posts = Post.objects.bulk_create(Post(blog=blog, listed_at=now, updated_at=now) for blog in blogs * 2)
    SearchText.objects.bulk_create(SearchText(post=post, words=" kite ") for post in posts)
    Submission.objects.bulk_create(Submission(key=blog.pk, blog=blog) for blog in blogs)
    for post in posts[:count]:
        reports.add(post.pk, "spam", "A note")
    hooks = Webhook.objects.bulk_create(Webhook(queued_up_to=0) for _ in range(count))
    change = Change.objects.create(number=blogs[0].pk, object_id=1, blog_id=1, at=now)
    Delivery.objects.bulk_create(Delivery(webhook=hook, change=change, status="failed") for hook in hooks)
    announcers = Announcer.objects.bulk_create(Announcer(queued_up_to=0) for _ in range(count))
    Delivery.objects.bulk_create(Delivery(announcer=room, change=change, status="unsure") for room in announcers)
    return blogs[0].pk


def test_no_page_asks_more_of_the_database_as_rows_multiply(admin):
    def queries(blog):
        counts = {}
        for path in MAX_QUERIES:
            with CaptureQueriesContext(connection) as captured:
                admin.get(path.format(blog=blog))
            counts[path] = len(captured)
        return counts

    few = queries(fill(dashboard.MAX_DECISIONS_PER_GROUP))
    many = queries(fill(15))
    assert few == many
    assert {path: count for path, count in many.items() if count > MAX_QUERIES[path]} == {}


def test_a_long_list_is_counted_only_so_far(admin, monkeypatch):
    monkeypatch.setattr(large_tables, "MAX_COUNTED_ROWS", 60)
    fill(20)
    with CaptureQueriesContext(connection) as captured:
        page = admin.get("post/")
    assert "Select all 60+ posts" in page
    assert all("LIMIT" in query["sql"] for query in captured if "COUNT(" in query["sql"])


def test_select_all_is_refused_beyond_a_stated_limit_unless_the_action_works_in_bulk(admin, monkeypatch):
    monkeypatch.setattr(actions, "MAX_ROWS_ONE_BY_ONE", 10)
    first = fill(15)
    assert "at most 10 blogs at once" in admin.bulk("blog/", "hide", [first], select_across=1)
    assert not Blog.objects.filter(status="hidden").exists()
    with CaptureQueriesContext(connection) as captured:
        admin.bulk("blog/", "poll_now", [first], select_across=1)
    assert len(captured) < 30
    assert Blog.objects.filter(queue__state="ordered").count() == 60
