import json
import subprocess

import pytest

from api.media_types import GRAPHQL_RESPONSE
from tests.support.checkers import npm_file

AUDIT = """require(process.argv[1]).auditServer({ url: process.argv[2] })
  .then((audits) => console.log(JSON.stringify(audits, ["id", "name", "status", "reason"])))"""
# With application/json, a bad query has the status that REST would give. And a POST is JSON, whatever its label says.
DECLINED = {"572B", "FDE2", "7B9B", "9ABE"}


def test_the_endpoint_passes_every_must_of_the_audits_of_graphql_http(serve):
    command = ["node", "-e", AUDIT, npm_file("graphql-http"), f"{serve().url}/graphql/"]
    audits = json.loads(subprocess.run(command, capture_output=True, check=True, timeout=60).stdout)
    musts = [it for it in audits if it["name"].startswith("MUST")]
    assert len(musts) > 10
    assert [it for it in musts if it["status"] != "ok"] == []
    assert {it["id"] for it in audits if it["status"] != "ok"} == DECLINED


def test_each_media_type_is_cached_apart(serve):
    web, accepts = serve(), [f"{GRAPHQL_RESPONSE}, application/json;q=0.9", "*/*", f"{GRAPHQL_RESPONSE};q=0, */*"]
    answers = [web.call("/graphql/?query={__typename}", headers={"Accept": it}) for it in accepts * 2]
    assert [it.headers["Content-Type"] for it in answers] == [GRAPHQL_RESPONSE, *["application/json"] * 2] * 2
    assert [it.headers["X-Cache"] for it in answers[3:]] == ["hit"] * 3
    assert "Accept," in answers[0].headers["Vary"]


@pytest.mark.parametrize(("accept", "keys"), [(GRAPHQL_RESPONSE, {"errors"}), ("application/json", {"data", "errors"})])
def test_only_the_older_media_type_has_data_in_a_refusal(api, accept, keys):
    response = api.client.get("/graphql/?query={lists{id}}", headers={"Accept": accept})
    assert (response.status_code, response["Content-Type"], response.json().keys()) == (401, accept, keys)
