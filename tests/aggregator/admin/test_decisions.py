import re

from aggregator.admin import large_tables
from aggregator.intake.joining.submissions import submit
from aggregator.models import Blog, PollHealth, QueueEntry, Submission
from aggregator.store.blogs.editing import edit
from tests.support.sites import Reply, ago, item, rss


def redirected(blog, path):
    mine = [item(f"Mine {day}", date=f"2020-03-0{day}T08:00:00") for day in (1, 3)]
    blog.publish(*mine)
    blog.site.pages[path] = rss(*mine, item("Not mine", date="2020-03-02T08:00:00"), name="Another")
    return blog.answer(Reply(status=301, headers={"Location": path}))


def test_an_empty_dashboard_says_that_nothing_waits(admin):
    assert "Nothing is waiting for you" in admin.get("/admin/")


def test_the_dashboard_lists_all_that_waits(admin, submitted, held, member, failed_delivery):
    submitted()
    redirected(member(), "/elsewhere")
    member().answer(Reply(status=410))
    response = admin.call("/admin/")
    sections = {section["group"].kind: section for section in response.context["decision_groups"]}
    assert list(sections) == ["submitted", "held", "moved", "gone", "undelivered"]
    assert "Hello all" in response.text
    assert "Cheap pills" in response.text
    assert [len(admin.listed(section["url"])) for section in sections.values()] == [1] * 5


def test_the_graphs_count_posts_and_polls_over_either_span(admin, blog):
    blog.publish(item("New", date=ago(hours=1)), item("Old", date=ago(days=9)))
    for span, bars, posts in [("", 48, "1 in all"), ("30 days", 30, "2 in all")]:
        graphs = {graph.title: graph for graph in admin.call(f"/admin/?span={span}").context["graphs"]}
        assert list(graphs) == ["Posts", "Clicks", "Polls", "Freshness"]
        assert len(graphs["Posts"].bars) == bars
        assert graphs["Posts"].summary == posts
        assert max(bar.height for bar in graphs["Polls"].bars) == 50


def test_figures_that_were_slow_to_work_out_are_kept(admin, member, monkeypatch):
    monkeypatch.setattr(large_tables, "SLOW_SECONDS", -1)
    admin.get("/admin/")
    member()
    assert admin.call("/admin/").context["totals"].blogs == 0


def test_the_dashboard_says_when_polling_has_stalled(admin, blog):
    QueueEntry.objects.update(due_at=ago(hours=2))
    page = admin.get("/admin/")
    assert "Polling has stalled" in page
    assert "2 h" in page


def test_approving_a_previewed_submission_publishes_its_posts(admin, submitted, api):
    submission = submitted()
    assert "Hello all" in admin.get(f"submission/{submission.pk}/change/")
    assert api.titles() == []
    assert "Nothing is waiting" in admin.post(f"submission/{submission.pk}/do/approve/?dashboard")
    assert api.titles() == ["Hello all"]
    assert Submission.objects.get().status == "approved"


def test_refusing_a_submission_removes_its_blog(admin, submitted):
    admin.bulk("submission/", "refuse", [submitted().pk], post="yes")
    assert Blog.objects.count() == 0
    assert Submission.objects.get().status == "refused"


def test_an_answered_submission_is_not_answered_again(admin, submitted):
    submission = submitted()
    admin.post(f"submission/{submission.pk}/do/approve/")
    assert "does not apply" in admin.post(f"submission/{submission.pk}/do/refuse/")
    assert Blog.objects.get().status == "active"


def test_a_hidden_blog_that_is_submitted_stays_hidden_until_approved(admin, blog):
    edit(blog.id, status="hidden")
    for action, status in [("refuse", "hidden"), ("restore", "active")]:
        admin.post(f"submission/{submit(blog.url).pk}/do/{action}/", {"post": "yes"})
        assert blog.row.status == status
    assert [submission.status for submission in Submission.objects.order_by("pk")] == ["refused", "approved"]


def test_releasing_a_held_blog_publishes_the_posts_that_its_page_showed(admin, held):
    shown = admin.call(f"blog/{held.id}/change/").context["held"]
    assert [explanation.post.title for explanation in shown] == ["Cheap pills"]
    admin.post(f"blog/{held.id}/do/release/")
    assert "Cheap pills" in held.titles


def test_no_other_action_releases_a_held_blog(admin, held):
    for action in ("pause", "resume", "approve", "hide", "restore"):
        admin.post(f"blog/{held.id}/do/{action}/")
    assert held.row.status == "held"
    assert held.titles == ["Old news"]


def test_an_accepted_redirect_becomes_the_feed(admin, blog):
    admin.post(f"blog/{redirected(blog, '/elsewhere').id}/do/accept_redirect/")
    assert blog.row.feed_url == blog.site.url + "/elsewhere"
    assert blog.row.health.moved_to == ""
    assert "Not mine" in blog.poll().titles


def test_a_redirect_that_has_changed_since_it_was_shown_is_not_accepted(admin, blog):
    redirected(blog, "/elsewhere")
    buttons = admin.call(f"blog/{blog.id}/change/").text
    (shown,) = re.findall(r'class="step accept_redirect"[^>]* name="about" value="([^"]+)"', buttons)
    PollHealth.objects.update(moved_to=f"{blog.site.url}/later")
    admin.post(f"blog/{blog.id}/do/accept_redirect/", {"about": shown})
    assert blog.row.feed_url == blog.url


def test_a_refused_redirect_is_a_message_and_the_others_go_ahead(admin, member):
    clashing = redirected(member(), member().path)
    free = redirected(member(), "/elsewhere")
    assert "does not apply" in admin.bulk("blog/", "accept_redirect", [clashing.id, free.id])
    assert clashing.row.health.moved_to
    assert not free.row.health.moved_to
