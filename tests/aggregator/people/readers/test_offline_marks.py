import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.models import Change, ListingMark, Post
from aggregator.people.readers import listing_marks
from aggregator.store.credentials import new_reader
from tests.support.api import Api
from tests.support.sites import ago, item


@pytest.fixture
def four(blog):
    """Returns a blog whose four posts arrived yesterday. Those called 0 and 1 are tagged."""
    blog.publish(*(item(str(n), tags=["tea"] if n < 2 else [], date=ago(days=2, hours=n)) for n in range(4)))
    Post.objects.update(found_at=ago(days=1))
    Change.objects.update(at=ago(days=1))
    return blog


def send(reader, read, body, **how_long_ago):
    time = {"at": ago(**how_long_ago).isoformat()} if how_long_ago else {}
    reader.post("me/read/" if read else "me/unread/", body | time, 204)


def post(blog, title):
    return {"posts": [blog.post(title).pk]}


MARKING = st.tuples(st.booleans(), st.sampled_from(["0", "1", "2", "tag", "word", "blog", "all"]))


@settings(max_examples=25)
@given(st.lists(MARKING, min_size=2, max_size=5).flatmap(lambda made: st.permutations(list(enumerate(made)))))
def test_the_later_mark_wins_in_whatever_order_they_are_sent(four, reader, read_by, sent):
    meanings = {
        **{title: (post(four, title), {title}) for title in "012"},
        "tag": ({"all": True, "filter": {"tag": "tea"}}, set("01")),
        "word": ({"all": True, "filter": {"q": "2"}}, set("2")),
        "blog": ({"blog": four.id}, set("0123")),
        "all": ({"all": True}, set("0123")),
    }
    expected = set()
    for _, (read, name) in sorted(sent):
        expected = expected | meanings[name][1] if read else expected - meanings[name][1]
    with transaction.atomic():
        for turn, (read, name) in sent:
            send(reader, read, meanings[name][0], minutes=10 - turn)
        assert read_by(reader) == expected
        transaction.set_rollback(True)


def test_a_mark_with_no_time_is_made_now_and_so_is_one_from_a_clock_that_runs_ahead(four, reader, read_by):
    send(reader, True, post(four, "0"))
    send(reader, False, post(four, "0"), minutes=1)
    send(reader, True, post(four, "1"), days=-365)
    send(reader, False, post(four, "1"), seconds=-1)
    assert read_by(reader) == {"0"}


def test_marking_everything_offline_spares_what_has_arrived_or_been_released_since(four, reader, staff, read_by):
    for hidden in (True, False):
        staff.expect(200, "PATCH", f"posts/{four.post('3').pk}/", {"hidden": hidden})
    four.publish(item("New", date=ago(days=9)))
    send(reader, True, {"all": True}, hours=1)
    assert read_by(reader) == set("012")


def test_a_mark_on_a_saved_list_still_counts_when_the_list_is_gone(four, reader, read_by):
    saved = reader.post("lists/", {"name": "Tea", "filter": {"tag": "tea"}})
    send(reader, True, {"all": True, "filter": {"list": saved["id"]}})
    reader.expect(204, "DELETE", f"lists/{saved['id']}/")
    send(reader, False, post(four, "0"), hours=1)
    assert read_by(reader) == set("01")


def test_merged_readers_keep_the_times_of_their_marks(four, reader, read_by, no_tries_yet):
    phone = Api(new_reader())
    send(phone, True, post(four, "3"))
    send(phone, True, {"all": True, "filter": {"tag": "tea"}})
    phone.post("readers/", {"code": reader.post("me/devices/")["code"]})
    send(reader, False, {"all": True}, hours=1)
    assert read_by(reader) == set("013")


def test_only_the_latest_marks_on_listings_are_kept(four, reader, monkeypatch):
    monkeypatch.setattr(listing_marks, "MAX_KEPT_PER_READER", 2)
    for hours in (1, 3, 2):
        send(reader, True, {"blog": four.id}, hours=hours)
    assert ListingMark.objects.filter(made_at__gt=ago(hours=2.5)).count() == ListingMark.objects.count() == 2


@pytest.mark.parametrize("time", ["2001-01-01T05:30:00+05:30", "2001-01-01T00:00:00"])
def test_graphql_takes_the_time_too(four, reader, read_by, time):
    send(reader, True, post(four, "0"))
    unread = "mutation ($posts: [Int!], $at: DateTime) { markUnread(posts: $posts, at: $at) }"
    reader.graphql(unread, **post(four, "0"), at=time)
    assert read_by(reader) == {"0"}
    reader.graphql(unread, 400, **post(four, "0"), at="yesterday")
    assert reader.post("me/read/", post(four, "0") | {"at": "yesterday"}, 400)["parameter"] == "at"
