import json
import subprocess

import pytest

from api.graphql.request_parsing import kind_of_work
from api.media_types import GRAPHQL_RESPONSE
from api.policies import Work
from tests.support.checkers import npm_file

AUDIT = """require(process.argv[1]).auditServer({ url: process.argv[2] })
  .then((audits) => console.log(JSON.stringify(audits, ["id", "name", "status", "reason"])))"""
# With application/json, a bad query has the status that REST would give. And a POST is JSON, whatever its label says.
DECLINED = {"572B", "FDE2", "7B9B", "9ABE"}


def test_the_endpoint_passes_every_must_of_the_audits_of_graphql_http(serve):
    command = ["node", "-e", AUDIT, npm_file("graphql-http"), f"{serve().url}/graphql/"]
    audits = json.loads(subprocess.run(command, capture_output=True, check=True, timeout=60).stdout)
    musts = [audit for audit in audits if audit["name"].startswith("MUST")]
    assert len(musts) > 10
    assert [audit for audit in musts if audit["status"] != "ok"] == []
    assert {audit["id"] for audit in audits if audit["status"] != "ok"} == DECLINED


def test_each_media_type_is_cached_apart(lasting_cache, client):
    accepts = [f"{GRAPHQL_RESPONSE}, application/json;q=0.9", "*/*", f"{GRAPHQL_RESPONSE};q=0, */*"]
    answers = [client.get("/graphql/?query={__typename}", headers={"Accept": accept}) for accept in accepts * 2]
    assert [answer["Content-Type"] for answer in answers] == [GRAPHQL_RESPONSE, *["application/json"] * 2] * 2
    assert [answer["X-Cache"] for answer in answers[3:]] == ["hit"] * 3
    assert "Accept," in answers[0]["Vary"]


def test_a_search_for_the_word_mutation_is_cached_like_any_other(lasting_cache, api):
    body = {"query": '{ posts(q: "mutation", sort: POPULAR) { edges { cursor } } }'}
    assert [api.call("POST", "/graphql/", body)["X-Cache"] for _ in range(2)] == ["miss", "hit"]


BOTH = "query Look { __typename } mutation Join { createReader }"


@pytest.mark.parametrize(
    ("body", "work"),
    [
        ({"query": '{ posts(q: "mutation") { __typename } }'}, Work.READ),
        ({"query": '{ posts(q: "} mutation {") { __typename } }'}, Work.READ),
        ({"query": '{ posts(q: "mutation") { __typename } }' + " " * 10_000}, Work.READ),
        ({"query": "query($q: String) { posts(q: $q) { __typename } }", "variables": {"q": "mutation"}}, Work.READ),
        ({"query": "# mutation\n{\nmutation: __typename __schema { mutationType { name } } }"}, Work.READ),
        ({"query": BOTH, "operationName": "Look"}, Work.READ),
        ({"query": BOTH, "operationName": "Join"}, Work.WRITE),
        ({"query": "mutation{createReader}"}, Work.WRITE),
        ({"query": '"Joins" mutation { createReader }'}, Work.WRITE),
        ({"query": '"""Joins"""mutation Join($code: String) { createReader(code: $code) }'}, Work.WRITE),
        ({"query": "mutation # A comment\n Join\n{ createReader }"}, Work.WRITE),
        ({"query": "\ufeff, # A comment\r\tmutation { createReader }"}, Work.WRITE),
        ({"query": "fragment f on Mutation { createReader },mutation { ...f }"}, Work.WRITE),
        ({"query": "mutation { createReader }" + " " * 10_000}, Work.WRITE),
        ({"query": "mutation { createReader }", "operationName": []}, Work.WRITE),
        ({"query": "mutation {" + "a{" * 900}, Work.WRITE),
        ({"query": 1}, Work.READ),
        ([], Work.READ),
    ],
)
def test_a_post_is_a_write_if_the_operation_that_it_runs_is_a_mutation(body, work):
    assert kind_of_work("POST", json.dumps(body).encode()) == work


def test_a_mutation_is_a_write_however_its_json_is_escaped():
    assert kind_of_work("POST", rb'{"query": "\u006dutation { createReader }"}') == Work.WRITE


@pytest.mark.parametrize(("accept", "keys"), [(GRAPHQL_RESPONSE, {"errors"}), ("application/json", {"data", "errors"})])
def test_only_the_older_media_type_has_data_in_a_refusal(api, accept, keys):
    response = api.client.get("/graphql/?query={lists{id}}", headers={"Accept": accept})
    assert response.status_code == 401
    assert response["Content-Type"] == accept
    assert response.json().keys() == keys
