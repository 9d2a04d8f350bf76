import pytest

from aggregator.models import Reader
from aggregator.people.readers import devices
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
    monkeypatch.setattr(devices.secrets, "choice", lambda alphabet: next(characters))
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
