import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.utils import timezone

from aggregator.models import Announcer, Delivery, Post
from aggregator.operations import clock
from aggregator.operations.moderation import decisions
from aggregator.outputs import deliveries
from aggregator.outputs.announcements import announcers, sending
from aggregator.outputs.announcements.messages import Outcome
from tests.support.sites import ago, item
from tests.support.social import Recording


@pytest.fixture
def service(monkeypatch):
    return Recording(monkeypatch)


@pytest.fixture
def announcer(db, service):
    return announcers.add(url="mastodon://token@social.example")


@pytest.fixture
def blog(member):
    return member().publish(item("First"))


def wait(**span):
    """Lets time pass for the deliveries and the announcers, with a worker at work before and after."""
    sending.announce_due()
    span = timedelta(**span)
    Delivery.objects.update(next_attempt_at=F("next_attempt_at") - span, last_attempt_at=F("last_attempt_at") - span)
    Announcer.objects.update(rests_until=F("rests_until") - span, leased_until=F("leased_until") - span)
    sending.announce_due()


def hide(staff, post, is_hidden=True):
    staff.expect(200, "PATCH", f"posts/{post.pk}/", {"hidden": is_hidden})


def trouble():
    return [decision.why for group in decisions.waiting(5) for decision in group.first]


def test_a_new_post_is_announced_once_after_ten_minutes_as_it_then_stands(announcer, blog, service, staff):
    blog.publish(item("Rian", guid="1"), item("First"))
    wait(minutes=9)
    assert service.titles == []
    assert not sending.any_waiting()
    blog.publish(item("Rain", "https://blog.example/rian", guid="1"), item("First"))
    wait(minutes=1)
    assert service.titles == ["Rain"]
    blog.publish(item("Rain", "https://blog.example/rian", guid="1", text="An edit"), item("First"))
    hide(staff, blog.post("Rain"))
    hide(staff, blog.post("Rain"), False)
    wait(hours=1)
    assert service.titles == ["Rain"]


def test_back_posts_are_never_announced(blog, member, service, staff):
    blog.publish(item("Before the announcer"), item("First"))
    hide(staff, blog.post("Before the announcer"))
    announcers.add(url="mastodon://token@social.example")
    hide(staff, blog.post("Before the announcer"), False)
    member().publish(item("A new member's", date=ago(minutes=1)))
    blog.publish(item("Dated back", date=ago(days=4)), item("First"))
    wait(hours=1)
    assert not Delivery.objects.exists()


@pytest.mark.parametrize("is_restored", [False, True])
def test_a_post_that_was_hidden_during_the_delay_is_never_announced(announcer, blog, service, staff, is_restored):
    blog.publish(item("Regretted"), item("First"))
    hide(staff, blog.post("Regretted"))
    hide(staff, blog.post("Regretted"), not is_restored)
    wait(minutes=10)
    hide(staff, blog.post("Regretted"), False)
    wait(minutes=10)
    assert service.titles == []


def test_a_held_post_is_announced_when_it_is_released(announcer, blog, service, staff):
    staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"status": "held"})
    blog.publish(item("Waiting"), item("First"))
    wait(hours=1)
    assert service.titles == []
    staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"status": "active"})
    wait(minutes=10)
    assert service.titles == ["Waiting"]


@pytest.mark.parametrize("minutes_between", [0, 10])
def test_an_article_is_announced_once_though_its_author_comes_second(announcer, blog, member, service, minutes_between):
    group = member(site="https://group.example/").publish(item("Ours", "https://group.example/1"))
    article = item("Shared", guid="tag:blog.example,2020:1")
    group.publish(article, item("Ours", "https://group.example/1"))
    wait(minutes=minutes_between)
    blog.publish(article, item("First"))
    wait(minutes=10)
    assert group.post("Shared").copy_of == blog.post("Shared").pk
    assert service.titles == ["Shared"]


def test_a_blog_has_three_a_day_and_others_are_not_held_up(announcer, blog, member, service):
    other = member().publish(item("Other"))
    flood = [item(f"Post {number}", date=ago(minutes=number)) for number in range(1, 6)]
    blog.publish(*flood, item("First"))
    other.publish(item("Quiet"), item("Other"))
    wait(minutes=10)
    assert service.titles == ["Post 1", "Post 2", "Post 3", "Quiet"]
    wait(hours=24)
    blog.publish(item("Next day"), *flood)
    wait(minutes=10)
    assert service.titles[4:] == ["Next day"]


def test_a_blog_may_opt_out_even_during_the_delay(announcer, blog, service, staff):
    blog.publish(item("Private"), item("First"))
    assert staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"announce": False})["announce"] is False
    wait(minutes=10)
    assert service.titles == []


def test_only_posts_that_pass_the_filter_are_announced_or_counted(announcer, blog, service):
    announcers.edit(announcer, filter={"tag": "Travel", "q": "ella -train"})
    others = [item(f"Ella {number}", date=ago(hours=2)) for number in range(3)]
    blog.publish(item("To Ella", tags=["travel"]), item("Ella by train", tags=["travel"]), *others, item("First"))
    wait(minutes=10)
    assert service.titles == ["To Ella"]


def test_the_text_of_a_sensitive_post_is_left_out(announcer, blog, service):
    blog.publish(item("Adults", text="Not for all"), item("First"))
    Post.objects.update(is_sensitive=True)
    wait(minutes=10)
    assert service.messages[0].words["excerpt"] == ""


def test_what_came_while_it_was_off_is_passed_over(announcer, blog, service):
    announcers.edit(announcer, active=False)
    blog.publish(item("Missed"), item("First"))
    announcers.edit(announcer, active=True)
    blog.publish(item("Seen"), item("Missed"))
    wait(minutes=10)
    assert service.titles == ["Seen"]


def test_a_service_that_is_down_is_asked_seldom_and_then_gets_everything(announcer, blog, service):
    service.outcomes = [Outcome.FAILED] * 5
    blog.publish(item("One"), item("Two"), item("Three"), item("First"))
    wait(minutes=10)
    assert len(service.outcomes) == 4
    assert trouble() == []
    for _ in range(4):
        wait(minutes=10)
    assert trouble() == ["It was failed."]
    wait(minutes=10)
    assert sorted(service.titles) == ["One", "Three", "Two"]
    assert trouble() == []


def test_a_message_that_may_have_gone_is_sent_again_only_by_an_admin(announcer, blog, service):
    service.outcomes = [Outcome.UNSURE]
    blog.publish(item("Rain"), item("First"))
    wait(minutes=10)
    announcers.send_failed_again(announcer)
    wait(hours=2)
    assert service.titles == ["Rain"]
    assert trouble() == ["1 may not have been posted, and will not be sent again unasked."]
    for _ in range(2):
        deliveries.send_again(Delivery.objects.all())
        wait(minutes=1)
    assert service.titles == ["Rain", "Rain"]


def test_a_message_whose_worker_died_is_not_repeated(announcer, blog, service):
    service.outcomes = [SystemExit()]
    blog.publish(item("Rain"), item("First"))
    with pytest.raises(SystemExit):
        wait(minutes=10)
    wait(minutes=10)
    assert service.titles == ["Rain"]
    assert Delivery.objects.get().status == "unsure"


def test_posts_that_a_restored_site_finds_again_are_not_announced_again(announcer, blog, service):
    announcers.note_restore()
    again = [item("Undated"), item("Dated", date=ago(hours=1))]
    blog.publish(*again, item("First"))
    blog.publish(item("Fresh"), *again)
    wait(minutes=10)
    assert service.titles == ["Fresh"]


def test_a_clock_that_was_ahead_neither_silences_an_announcer_nor_cuts_its_delay(announcer, blog, service):
    blog.publish(item("Rain"), item("First"))
    sending.announce_due()
    future = timezone.now() + timedelta(days=365)
    blog.set(last_polled_at=future)
    Delivery.objects.update(next_attempt_at=future)
    Announcer.objects.update(leased_until=future, rests_until=future)
    clock.repair_future_times()
    wait(minutes=9)
    assert service.titles == []
    wait(minutes=1)
    assert service.titles == ["Rain"]


def test_several_workers_keep_to_the_limits_between_them(transactional_db, member, service):
    blogs = [member().publish(item(f"First {number}")) for number in range(2)]
    announcers.add(url="mastodon://token@social.example", delay_minutes=0)
    for number, blog in enumerate(blogs):
        blog.publish(*(item(f"Post {number} {count}") for count in range(5)), item(f"First {number}"))

    def work():
        sending.announce_due()
        connection.close()

    workers = [threading.Thread(target=work) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert len(service.titles) == len(set(service.titles)) == 6
    assert Delivery.objects.count() == 10


def test_posts_that_the_filter_leaves_out_cost_no_queries_of_their_own(
    announcer, blog, service, django_assert_max_num_queries
):
    announcers.edit(announcer, filter={"tag": "Travel"}, delay_minutes=0)
    blog.publish(item("Ella", tags=["Travel"]), *(item(f"Note {n}") for n in range(9)), item("First"))
    with django_assert_max_num_queries(50):
        sending.announce_due()
    assert service.titles == ["Ella"]
    assert Delivery.objects.filter(status="skipped", last_result="The post does not pass the filter.").count() == 9
