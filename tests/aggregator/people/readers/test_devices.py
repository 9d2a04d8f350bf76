import pytest

from aggregator.models import Device, Reader
from aggregator.people.readers import devices, typed_secrets
from tests.support.api import Api
from tests.support.sites import ago

pytestmark = pytest.mark.usefixtures("no_tries_yet")


def code_of(reader):
    return reader.post("me/devices/")["code"]


def test_a_code_brings_a_reader_to_one_more_device_once(reader, api, blog):
    code = code_of(reader)
    assert code not in str(Reader.objects.values())
    assert code.replace("-", "") not in str(Reader.objects.values())
    phone = Api(api.post("readers/", {"code": code})["token"])
    phone.expect(204, "PUT", f"me/following/{blog.id}/")
    assert phone.token != reader.token
    assert reader.get("me/following/")["results"] == [{"id": blog.id, "removed": False}]
    assert api.post("readers/", {"code": code}, 400)["parameter"] == "code"
    assert api.post("readers/", {"code": ""}, 400)["parameter"] == "code"
    assert Reader.objects.count() == 1


@pytest.mark.parametrize("typed", ["ab0 1cd efg", " AB01CDEFG\n", "abO–lcd–efg", "ABo-Icd-EFG", "ＡＢ０１ＣＤＥＦＧ"])
def test_a_code_is_read_as_people_type_it(reader, api, monkeypatch, typed):
    characters = iter("AB01CDEFG")
    monkeypatch.setattr(typed_secrets.secrets, "choice", lambda alphabet: next(characters))
    assert code_of(reader) == "AB0-1CD-EFG"
    assert api.post("readers/", {"code": typed})


def test_a_code_ends_with_its_time_or_with_the_next(reader, api):
    first = code_of(reader)
    second = code_of(reader)
    api.post("readers/", {"code": first}, 400)
    assert ago(minutes=-9) < Reader.objects.get().code_expires_at <= ago(minutes=-10.1)
    Reader.objects.update(code_expires_at=ago(seconds=1))
    api.post("readers/", {"code": second}, 400)


def test_guessing_is_cut_short_in_both_apis_even_with_the_rate_limit_off(reader, api):
    code = code_of(reader)
    for _ in range(5):
        api.post("readers/", {"code": "AAA-AAA-AAA"}, 400)
        api.graphql('mutation { createReader(code: "AAA-AAA-AAA") }', 400)
    assert "10 tries of a code" in api.post("readers/", {"code": code}, 429)["detail"]


def test_devices_are_capped_and_any_can_sign_the_others_out(reader, api, monkeypatch):
    monkeypatch.setattr(devices, "MAX_DEVICES_PER_READER", 2)
    phone = Api(api.post("readers/", {"code": code_of(reader)})["token"])
    assert "may have 2 devices" in reader.post("me/devices/", status=409)["detail"]
    phone.expect(204, "DELETE", "me/devices/")
    reader.get("me/saved/", 401)
    waiting = code_of(phone)
    phone.expect(204, "DELETE", "me/devices/")
    api.post("readers/", {"code": waiting}, 400)


def test_a_reader_lists_its_devices_and_ends_one(api):
    laptop = Api(api.post("readers/", {"device_name": " My\nlaptop "})["token"])
    phone = Api(api.post("readers/", {"code": code_of(laptop), "device_name": "<b>Phone</b>"})["token"])
    listed = laptop.everything("me/devices/")
    assert [(row["name"], row["is_current"]) for row in listed] == [("My laptop", True), ("<b>Phone</b>", False)]
    made_on_the_phone = code_of(phone)
    laptop.expect(204, "DELETE", f"me/devices/{listed[1]['id']}/")
    phone.get("me/devices/", 401)
    api.post("readers/", {"code": made_on_the_phone}, 400)
    assert laptop.everything("me/devices/") == listed[:1]


def test_neither_a_strangers_device_nor_the_last_one_can_be_ended(reader, api):
    stranger = Api(api.post("readers/")["token"])
    (device,) = reader.everything("me/devices/")
    stranger.expect(404, "DELETE", f"me/devices/{device['id']}/")
    reader.expect(409, "DELETE", f"me/devices/{device['id']}/")
    assert Device.objects.count() == 2


def test_each_device_says_on_which_day_it_was_last_used(reader, api):
    api.post("readers/", {"code": code_of(reader)})
    last_week = ago(days=7).date()
    Device.objects.update(seen_on=last_week)
    reader.get("me/saved/")
    assert [row["seen_on"] for row in reader.everything("me/devices/")] == [str(ago().date()), str(last_week)]


def test_too_long_a_name_is_refused_and_leaves_the_code_unused(reader, api):
    code = code_of(reader)
    assert api.post("readers/", {"code": code, "device_name": "x" * 101}, 400)["parameter"] == "device_name"
    assert api.post("readers/", {"code": code})["token"]


def test_graphql_names_lists_and_ends_devices(reader, api):
    join = 'mutation ($code: String) { createReader(code: $code, deviceName: "Phone") }'
    phone = Api(api.graphql(join, code=code_of(reader))["createReader"])
    first, second = phone.graphql("{ devices { id name isCurrent seenOn } }")["devices"]
    assert (second["name"], second["isCurrent"], second["seenOn"]) == ("Phone", True, str(ago().date()))
    phone.graphql("mutation ($id: Int!) { deleteDevice(id: $id) }", id=first["id"])
    reader.get("me/saved/", 401)
