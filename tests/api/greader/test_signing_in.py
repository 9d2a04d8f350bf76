import re

import pytest

from aggregator.models import AppPassword, Device, Reader
from aggregator.store.credentials import new_reader
from tests.support.api import Api
from tests.support.greader import App, sign_in
from tests.support.sites import ago

pytestmark = pytest.mark.usefixtures("no_tries_yet")


def is_signed_in(app):
    return app.call("GET", "user-info").status_code == 200


def test_signing_in_again_and_again_stores_nothing_and_no_secret_is_stored(app):
    answers = {sign_in(app.account["username"], app.account["password"]).text for _ in range(25)}
    assert answers == {f"SID={app.token}\nLSID={app.token}\nAuth={app.token}\n"}
    assert re.fullmatch("[0-9a-f]+", app.token)
    assert (Device.objects.count(), AppPassword.objects.count()) == (1, 1)
    stored = str(AppPassword.objects.values())
    assert app.token not in stored
    assert app.account["password"] not in stored


@pytest.mark.parametrize("start", ["/", "/api/greader.php/", "/api/greader.php//", "/api/greader.php/api/greader.php/"])
def test_the_address_and_the_password_are_read_as_people_type_them(app, start):
    username = app.account["username"].title() + " "
    password = app.account["password"].upper().replace("-", " ").replace("0", "O")
    assert app.token in sign_in(username, password, start).text


@pytest.mark.parametrize("wrong", [{"username": "reader0"}, {"password": "guess"}, {"password": ""}])
def test_a_wrong_username_or_password_is_refused(app, wrong):
    typed = app.account | wrong
    answer = sign_in(typed["username"], typed["password"])
    assert (answer.status_code, answer.text) == (401, "Error=BadAuthentication\n")


@pytest.mark.parametrize(
    ("method", "path"), [("DELETE", "me/app-password/"), ("POST", "me/app-password/"), ("DELETE", "me/devices/")]
)
def test_a_password_that_was_ended_or_replaced_makes_the_app_ask_again(app, reader, method, path):
    assert reader.call(method, path).status_code in (201, 204)
    answer = app.call("GET", "subscription/list")
    assert (answer.status_code, answer["X-Reader-Google-Bad-Token"]) == (401, "true")
    assert sign_in(app.account["username"], app.account["password"]).status_code == 401


def test_an_apps_secrets_open_no_other_api_and_a_devices_token_does_not_open_this_one(app, reader, client):
    Api(app.token).get("me/saved/", 401)
    Api(app.account["password"]).get("me/saved/", 401)
    for header in (f"GoogleLogin auth={reader.token}", f"Bearer {reader.token}", ""):
        assert client.get("/reader/api/0/user-info", headers={"Authorization": header}).status_code == 401


def test_a_reader_who_uses_only_an_app_is_seen_and_so_does_not_expire(app, reader):
    Reader.objects.update(seen_on=ago(days=179).date())
    AppPassword.objects.update(seen_on=None)
    app.get("tag/list")
    assert Reader.objects.get().seen_on == ago().date()
    shown = reader.get("me/app-password/")
    assert (shown["username"], shown["seen_on"]) == (app.account["username"], str(ago().date()))
    assert "password" not in shown


def test_the_apps_of_two_merged_readers_both_go_on_until_the_password_is_ended(app, reader):
    other_reader = Api(new_reader())
    other_app = App(other_reader)
    other_reader.post("readers/", {"code": reader.post("me/devices/")["code"]})
    assert app.get("user-info") == other_app.get("user-info")
    assert sign_in(other_app.account["username"], other_app.account["password"]).status_code == 200
    reader.expect(204, "DELETE", "me/app-password/")
    assert not is_signed_in(app)
    assert not is_signed_in(other_app)


def test_graphql_makes_shows_and_ends_a_password(reader):
    made = reader.graphql("mutation { createAppPassword { url username password } }")["createAppPassword"]
    assert sign_in(made["username"], made["password"]).status_code == 200
    assert reader.graphql("{ appPassword { url } }") == {"appPassword": {"url": made["url"]}}
    reader.graphql("mutation { deleteAppPassword }")
    assert reader.graphql("{ appPassword { url } }") == {"appPassword": None}
    reader.get("me/app-password/", 404)
