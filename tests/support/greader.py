"""Calls the Google Reader API through the gateway, in the test's own process."""

from urllib.parse import urlencode

from tests.support.gateway import GatewayClient

STATE = "user/-/state/com.google/"
READING_LIST = f"{STATE}reading-list"
READ = f"{STATE}read"
STARRED = f"{STATE}starred"
FORM = "application/x-www-form-urlencoded"


def sign_in(username, password, start="/"):
    form = urlencode({"Email": username, "Passwd": password})
    return GatewayClient().generic("POST", f"{start}accounts/ClientLogin", form, FORM)


class App:
    """Signs in with a new app password of this reader's."""

    def __init__(self, reader):
        self.account = reader.post("me/app-password/")
        answer = sign_in(self.account["username"], self.account["password"])
        self.token = answer.text.partition("Auth=")[2].strip()
        self.client = GatewayClient(headers={"Authorization": f"GoogleLogin auth={self.token}"})

    def call(self, method, path, **parameters):
        encoded = urlencode(parameters, doseq=True)
        if method == "GET":
            return self.client.generic("GET", f"/reader/api/0/{path}?{encoded}")
        return self.client.generic("POST", f"/reader/api/0/{path}", encoded, FORM)

    def get(self, path, **parameters):
        response = self.call("GET", path, **parameters)
        assert response.status_code == 200, response.content
        return response.json()

    def write(self, path, **parameters):
        response = self.call("POST", path, **parameters)
        assert (response.status_code, response.text) == (200, "OK")

    def ids(self, stream=READING_LIST, n=10_000, **parameters):
        """Returns the ids on every page of a stream."""
        found = []
        page = {"continuation": ""}
        while "continuation" in page:
            page = self.get("stream/items/ids", s=stream, n=n, c=page["continuation"], **parameters)
            found += [int(reference["id"]) for reference in page["itemRefs"]]
        return found

    def items(self, ids):
        return self.call("POST", "stream/items/contents", i=ids).json()["items"]

    def titles(self, stream=READING_LIST, **parameters):
        return {item["title"] for item in self.items(self.ids(stream, **parameters))}

    def feed_ids(self):
        listed = self.get("subscription/list")["subscriptions"]
        return {int(subscription["id"].removeprefix("feed/")) for subscription in listed}
