"""Two devices that are both in use become one reader."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from aggregator.core.errors import Conflict
from aggregator.models import (
    AppPassword,
    Device,
    EndedFollow,
    ListingMark,
    Mark,
    Ownership,
    Pick,
    Post,
    Reader,
    SavedList,
)
from aggregator.people.readers import devices, lists, picks
from aggregator.store.credentials import identify, new_reader
from tests.support.api import Api
from tests.support.sites import ago, item

pytestmark = pytest.mark.usefixtures("no_tries_yet")


@pytest.fixture
def laptop(reader):
    return reader


@pytest.fixture
def phone(db):
    return Api(new_reader())


@pytest.fixture(params=["the laptop shows the code", "the phone shows the code"])
def join(request, laptop, phone):
    showing, typing = (laptop, phone) if "laptop" in request.param else (phone, laptop)
    return lambda status=201: typing.post("readers/", {"code": code_of(showing)}, status)


@pytest.fixture
def tea(member):
    return member().publish(*(item(f"Tea {n}", date=ago(hours=9 - n)) for n in (3, 2, 1)))


@pytest.fixture
def rain(member):
    return member().publish(item("Rain"))


def code_of(device):
    return device.post("me/devices/")["code"]


def row_of(device):
    return identify(f"Bearer {device.token}")


def pick(device, path, method="PUT"):
    device.expect(204, method, f"me/{path}/")


def mark(device, blog, title, read=True):
    device.post("me/read/" if read else "me/unread/", {"posts": [blog.post(title).pk]}, 204)


def claim(device, blog, **fields):
    return Ownership.objects.create(reader=row_of(device), blog_id=blog.id, **fields)


def everything_kept():
    return [list(model.objects.order_by("pk").values()) for model in (Device, Mark, Pick, SavedList, Ownership)]


def test_merging_knows_of_all_that_a_reader_keeps():
    assert {relation.related_model for relation in Reader._meta.related_objects} == {
        AppPassword,
        Device,
        EndedFollow,
        ListingMark,
        Mark,
        Ownership,
        Pick,
        SavedList,
    }


def test_every_device_of_both_catches_up_with_the_picks_of_both(laptop, phone, api, join, tea, rain, copy_on):
    tablet = Api(api.post("readers/", {"code": code_of(phone)})["token"])
    first, second, third = (post.pk for post in tea.posts)
    for path in (f"following/{tea.id}", f"saved/{first}", f"saved/{second}", f"saved/{third}"):
        pick(laptop, path)
    for path in (f"following/{tea.id}", f"following/{rain.id}", f"muted/{rain.id}", f"saved/{second}"):
        pick(phone, path)
    copies = [copy_on(device) for device in (laptop, phone, tablet)]
    for copy in copies:
        for kind in Pick.Kind:
            copy.sync(kind)
    pick(phone, f"saved/{second}", "DELETE")
    pick(laptop, f"saved/{third}", "DELETE")

    copies.append(copy_on(Api(join()["token"])))
    expected = {"saved": {first, second}, "following": {tea.id, rain.id}, "muted": {rain.id}}
    assert [{kind: copy.picked(kind) for kind in expected} for copy in copies] == [expected] * 4
    assert Reader.objects.count() == 1
    pick(tablet, f"muted/{rain.id}", "DELETE")
    assert [copy.picked("muted") for copy in copies] == [set()] * 4


def test_an_empty_reader_gets_all_that_the_other_has(laptop, phone, join, tea):
    pick(laptop, f"following/{tea.id}")
    mark(laptop, tea, "Tea 1")
    join()
    assert phone.titles("following=true&unread=true") == ["Tea 3", "Tea 2"]


def test_a_post_is_read_if_either_had_read_it(laptop, phone, join, tea, rain, read_by, copy_on):
    laptop.post("me/read/", {"blog": tea.id}, 204)
    mark(laptop, tea, "Tea 1", read=False)
    tea.publish(item("Tea 5"), item("Tea 4"))
    phone.post("me/read/", {"blog": tea.id}, 204)
    for title in ("Tea 1", "Tea 2", "Tea 4"):
        mark(phone, tea, title, read=False)
    mark(laptop, rain, "Rain")
    mark(phone, rain, "Rain", read=False)
    copies = [copy_on(laptop), copy_on(phone)]
    for copy in copies:
        copy.sync("read")
    join()
    expected = {"Tea 2", "Tea 3", "Tea 5", "Rain"}
    assert read_by(laptop) == expected
    assert [copy.read() for copy in copies] == [expected] * 2


def test_an_archived_post_that_one_marked_unread_stays_so(laptop, phone, join, tea, read_by):
    Post.objects.filter(title="Tea 1").update(archived=True)
    mark(laptop, tea, "Tea 1", read=False)
    phone.post("me/read/", {"blog": tea.id}, 204)
    join()
    assert read_by(phone) == {"Tea 2", "Tea 3"}


def test_a_device_that_missed_a_dropped_pick_starts_over(laptop, phone, join, tea, copy_on, monkeypatch):
    monkeypatch.setattr(picks, "MAX_REMOVED_PICKS", 0)
    pick(phone, f"following/{tea.id}")
    copy = copy_on(phone)
    copy.sync("following")
    pick(phone, f"following/{tea.id}", "DELETE")
    join()
    assert copy.picked("following") == set()


def test_lists_keep_their_ids_and_their_feeds(laptop, phone, api, join, tea):
    saved = [device.post("lists/", {"name": "Mine", "filter": {"following": True}}) for device in (laptop, phone)]
    pick(phone, f"following/{tea.id}")
    join()
    assert laptop.everything("lists/") == saved
    assert [len(api.get(stored["feed_url"].replace(".atom", ".json"))["items"]) for stored in saved] == [3, 3]


def test_claims_keep_their_proofs_and_addresses(laptop, phone, join, tea, rain):
    claim(laptop, tea, proof="a", verified_at=ago(), email="a@mail.example", email_key="k", email_is_confirmed=True)
    claim(phone, rain, proof="b")
    claims = laptop.everything("me/blogs/") + phone.everything("me/blogs/")
    join()
    assert phone.everything("me/blogs/") == claims
    assert phone.expect(200, "PATCH", f"blogs/{tea.id}/", {"name": "Ours"})["name"] == "Ours"


def test_of_two_claims_to_one_blog_the_proved_one_stays(laptop, phone, join, tea):
    claim(laptop, tea, proof="proved", verified_at=ago(days=1))
    claim(phone, tea, proof="not proved")
    join()
    assert [(own["proof"], own["verified"]) for own in phone.everything("me/blogs/")] == [("proved", True)]


def test_the_claim_that_stays_takes_the_others_address_and_waiting_move(laptop, phone, api, join, tea):
    address = {"email": "a@mail.example", "email_key": "key", "email_is_confirmed": True}
    claim(laptop, tea, proof="earlier", verified_at=ago(days=9), wanted_feed_url="https://new.example/", **address)
    claim(phone, tea, proof="later", verified_at=ago(days=1), email="typo@mail.example", email_key="other")
    join()
    (kept,) = Ownership.objects.values("proof", "wanted_feed_url", *address)
    assert kept == {"proof": "later", "wanted_feed_url": "https://new.example/", **address}


@pytest.mark.parametrize("what", ["follows", "lists", "bytes", "claims", "devices"])
def test_a_join_that_would_pass_a_limit_is_refused_whole(laptop, phone, api, join, tea, rain, monkeypatch, what):
    for device, blog in ((laptop, tea), (phone, rain)):
        pick(device, f"following/{blog.id}")
        mark(device, blog, blog.titles[0])
        device.post("lists/", {"name": "Mine", "filter": {"tag": "tea"}})
        claim(device, blog)
        api.post("readers/", {"code": code_of(device)})
    limits, name, most = {
        "follows": (picks.MAX_PICKS_PER_READER, Pick.Kind.FOLLOWING, 1),
        "lists": (vars(lists), "MAX_LISTS_PER_READER", 1),
        "bytes": (vars(lists), "MAX_FILTER_BYTES_PER_READER", 20),
        "claims": (Ownership, "MAX_PER_READER", 1),
        "devices": (vars(devices), "MAX_DEVICES_PER_READER", 3),
    }[what]
    (monkeypatch.setitem if isinstance(limits, dict) else monkeypatch.setattr)(limits, name, most)
    before = everything_kept()
    assert f"{most} {what}" in join(409)["detail"]
    assert everything_kept() == before


def test_what_both_have_counts_once_towards_a_limit(laptop, phone, join, tea, monkeypatch):
    monkeypatch.setitem(picks.MAX_PICKS_PER_READER, Pick.Kind.FOLLOWING, 1)
    for device in (laptop, phone):
        pick(device, f"following/{tea.id}")
    join()
    assert Pick.objects.count() == 1


def test_a_refused_code_works_once_there_is_room(laptop, phone, monkeypatch):
    monkeypatch.setattr(lists, "MAX_LISTS_PER_READER", 1)
    saved = [device.post("lists/", {"name": "Mine", "filter": {}}) for device in (laptop, phone)]
    code = code_of(laptop)
    phone.post("readers/", {"code": code}, 409)
    phone.expect(204, "DELETE", f"lists/{saved[1]['id']}/")
    phone.post("readers/", {"code": code})
    assert phone.everything("lists/") == saved[:1]


def test_a_readers_own_code_gives_it_a_further_token(laptop, tea):
    pick(laptop, f"following/{tea.id}")
    further = Api(laptop.post("readers/", {"code": code_of(laptop)})["token"])
    assert further.token != laptop.token
    assert further.titles("following=true") == tea.titles


def test_graphql_brings_the_callers_things_along_too(laptop, phone, tea):
    pick(phone, f"following/{tea.id}")
    phone.graphql("mutation($code: String) { createReader(code: $code) }", code=code_of(laptop))
    assert laptop.titles("following=true") == tea.titles


def test_a_write_that_a_join_overtakes_is_refused_and_not_lost(laptop, phone, tea):
    identified = row_of(phone)
    phone.post("readers/", {"code": code_of(laptop)})
    with pytest.raises(Conflict, match="Send the request again"):
        picks.add(identified, Pick.Kind.FOLLOWING, tea.id)


def test_two_devices_that_enter_each_others_codes_at_once_lose_nothing(serve, laptop, phone, tea, rain):
    pick(laptop, f"following/{tea.id}")
    pick(phone, f"following/{rain.id}")
    web = serve()
    tries = [(laptop, code_of(phone)), (phone, code_of(laptop))]
    with ThreadPoolExecutor(2) as pool:
        sent = [pool.submit(web.call, "readers/", {"code": code}, token=device.token) for device, code in tries]
    assert {answer.result().status for answer in sent} <= {201, 400, 409}
    assert [len(device.everything("blogs/?following=true")) for device in (laptop, phone)] == [2, 2]
