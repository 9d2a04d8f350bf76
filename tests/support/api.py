"""Calls both APIs through the gateway, in the test's own process."""

import json

from tests.support.gateway import GatewayClient


class Api:
    def __init__(self, token=None):
        self.token = token
        self.client = GatewayClient(headers={"Authorization": f"Bearer {token}"} if token else {})

    def call(self, method, path, body=None):
        path = path if path.startswith(("http", "/")) else f"/api/v1/{path}"
        return self.client.generic(method, path, "" if body is None else json.dumps(body), "application/json")

    def get(self, path, status=200):
        return self.expect(status, "GET", path)

    def post(self, path, body=None, status=201):
        return self.expect(status, "POST", path, body)

    def expect(self, status, method, path, body=None):
        response = self.call(method, path, body)
        assert response.status_code == status, response.content
        return json.loads(response.content or "null")

    def everything(self, path):
        found = []
        while path:
            page = self.get(path)
            found += page["results"]
            path = page["next"]
        return found

    def titles(self, query=""):
        return [post["title"] for post in self.everything(f"posts/?{query}")]

    def graphql(self, query, status=200, **variables):
        """Returns the answer's data or, where an error's status is expected, the first error's message."""
        answer = self.post("/graphql/", {"query": query, "variables": variables}, status)
        if status != 200:
            return answer["errors"][0]["message"]
        assert "errors" not in answer, answer
        return answer["data"]
