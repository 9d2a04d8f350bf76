"""Every error of either API has a code, and the same one in both."""

import json

import pytest
from django.db import OperationalError

from aggregator.core.error_codes import Code
from aggregator.queries.stats import totals
from api.media_types import GRAPHQL_RESPONSE
from tests.support.api import Api

JSON = "application/json"


def graphql_error(response):
    (error,) = response.json()["errors"]
    assert error["extensions"]["status"] == response.status_code
    return error["extensions"]


def test_both_schemas_list_every_code_with_its_meaning(api):
    in_rest = api.get("schema/")["components"]["schemas"]["Problem"]
    in_graphql = api.graphql('{ __type(name: "ErrorCode") { enumValues { name description } } }')["__type"]
    assert "code" in in_rest["required"]
    assert in_rest["properties"]["code"]["enum"] == list(Code)
    assert Code.LAST_DEVICE.meaning in in_rest["properties"]["code"]["description"]
    assert in_graphql["enumValues"] == [{"name": code, "description": code.meaning} for code in Code]


@pytest.mark.parametrize(
    ("method", "path", "body", "media_type", "status", "code"),
    [
        ("GET", "/api/v1/nothing/", "", JSON, 404, "not_found"),
        ("GET", "/api/v1/posts/1/", "", JSON, 404, "not_found"),
        ("GET", "/api/v1/posts/?langauge=si", "", JSON, 400, "invalid_parameter"),
        ("GET", "/api/v1/posts/?q=" + "a" * 3000, "", JSON, 400, "too_long"),
        ("GET", "/api/v1/lists/", "", JSON, 401, "token_required"),
        ("PUT", "/api/v1/posts/", "", JSON, 405, "method_not_allowed"),
        ("PUT", "/go/1/", "", JSON, 405, "method_not_allowed"),
        ("POST", "/api/v1/submissions/", "{", JSON, 400, "invalid_json"),
        ("POST", "/api/v1/submissions/", "url=a", "text/plain", 415, "unsupported_media_type"),
        ("POST", "/api/v1/submissions/", " " * 70_000, JSON, 413, "body_too_large"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_in_rest_has_a_code(api, method, path, body, media_type, status, code):
    response = api.client.generic(method, path, body, media_type)
    assert response["Content-Type"] == "application/problem+json"
    assert (response.status_code, response.json()["code"]) == (status, code)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("{", "invalid_json"),
        ({"query": 1}, "invalid_parameter"),
        ({"query": "{ posts {"}, "graphql_syntax"),
        ({"query": "{ nothing }"}, "graphql_validation"),
        ({"query": "{ __typename }", "operationName": "Other"}, "graphql_validation"),
        ({"query": "query($id: Int!) { post(id: $id) { id } }", "variables": {"id": "a"}}, "graphql_validation"),
        ({"query": "{" + "a: __typename " * 16 + "}"}, "too_costly"),
        ({"query": "{" + "a " * 2001 + "}"}, "too_costly"),
        ({"query": "{ lists { id } }"}, "token_required"),
        (" " * 70_000, "body_too_large"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_in_graphql_has_a_code(api, body, code):
    response = api.client.post("/graphql/", body if isinstance(body, str) else json.dumps(body), JSON)
    assert graphql_error(response)["code"] == code


def test_graphql_names_the_parameter_as_rest_does(api):
    response = api.call("POST", "/graphql/", {"query": "{ posts(rankedOnly: true) { __typename } }"})
    problem = api.get("posts/?ranked_only=true", 400)
    assert graphql_error(response) == {"status": 400, "code": problem["code"], "parameter": problem["parameter"]}


def test_a_wrong_method_at_graphql_is_told_which_are_allowed(api):
    response = api.call("PUT", "/graphql/")
    assert graphql_error(response)["code"] == "method_not_allowed"
    assert response["Allow"] == "GET, HEAD, POST"


def codes_in_both(caller, **headers):
    in_rest = caller.client.get("/api/v1/stats/", headers=headers)
    in_graphql = caller.client.get("/graphql/?query={stats{posts}}", headers=headers)
    assert in_graphql.status_code == in_rest.status_code
    return {in_rest.json()["code"], graphql_error(in_graphql)["code"]}


def test_an_unknown_token_and_an_unknown_client_key_are_told_apart(api):
    assert codes_in_both(Api("made up")) == {"unknown_token"}
    assert codes_in_both(api, **{"X-API-Key": "made up"}) == {"unknown_client_key"}


def test_the_wrong_kind_of_token_is_forbidden_in_both(staff):
    assert staff.get("me/saved/", 403)["code"] == "forbidden"
    assert graphql_error(staff.call("POST", "/graphql/", {"query": "{ saved { cursor } }"}))["code"] == "forbidden"


@pytest.mark.parametrize(("error", "code"), [(KeyError, "server_error"), (OperationalError, "unavailable")])
def test_a_failure_has_a_code_in_both(transactional_db, monkeypatch, error, code):
    def fail():
        raise error("a secret")

    monkeypatch.setattr(totals, "site_totals", fail)
    caller = Api()
    caller.client.raise_request_exception = False
    assert codes_in_both(caller) == {code}


def test_the_gateways_refusal_is_a_graphql_response_that_keeps_the_problems_fields(api, settings, no_tries_yet):
    settings.RATE_LIMIT = (1, 60)
    api.get("stats/")
    assert codes_in_both(api) == {"rate_limited"}
    response = api.client.get("/graphql/?query={__typename}", headers={"Accept": GRAPHQL_RESPONSE})
    assert response["Content-Type"] == GRAPHQL_RESPONSE
    assert int(response["Retry-After"]) > 0
    assert response.json().keys() == {"errors", "type", "title", "status", "code", "detail"}
