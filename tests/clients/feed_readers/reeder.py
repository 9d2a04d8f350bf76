"""Stands in for Reeder, which was neither run nor read, since its source is closed.

Four facts about it are known from the source, logs and issues of servers such as FreshRSS:

- It sends an item's id as 16 hex digits, with nothing before them.
- It may send `T=x` in place of the token that it was given.
- It asks for `token`, and then for `stream/items/contents` with 100 ids.
- It needs `continuation` to be a string.

The other requests, their order and the fields that are read here are a guess at what any such app needs.
"""

from urllib.parse import urlencode

from tests.clients.feed_readers.stand_in import (
    API,
    READ,
    READING_LIST,
    STARRED,
    Article,
    Feed,
    FeedNotFound,
    Maybe,
    StandIn,
    batches,
    decoded,
)

SUBSCRIPTION = {"id": str, "title": str, "categories": [{"label": str}]}
IDS = {"itemRefs": [{"id": str}], "continuation": Maybe(str)}
ENTRY = {
    "id": str,
    "title": str,
    "published": int,
    "alternate": [{"href": str}],
    "summary": {"content": str},
    "origin": {"streamId": str},
}


class Reeder(StandIn):
    def sign_in(self):
        self.auth = None
        answer = self.post("accounts/ClientLogin", urlencode({"Email": self.username, "Passwd": self.password}))
        self.auth = dict(line.split("=", 1) for line in answer.body.decode().split())["Auth"]

    def sync(self):
        answer = self.get(f"{API}subscription/list?output=json")
        feeds = {}
        for subscription in decoded(answer, {"subscriptions": [SUBSCRIPTION]})["subscriptions"]:
            folders = [category["label"] for category in subscription["categories"]]
            feeds[subscription["id"]] = Feed(subscription["title"], folders)
        self.replace_feeds(feeds)
        unread_ids = self._ids(f"s={READING_LIST}&xt={READ}")
        starred_ids = self._ids(f"s={STARRED}")
        self.get(f"{API}token")
        for batch in batches((unread_ids | starred_ids) - self.articles.keys(), 100):
            answer = self._post("stream/items/contents", {"i": batch})
            for entry in decoded(answer, {"items": [ENTRY]})["items"]:
                self._store(entry)
        self.copy_state(unread_ids, starred_ids)

    def set_read(self, ids, read):
        for batch in batches(ids, 100):
            self._post("edit-tag", {"i": batch, "a" if read else "r": READ})

    def set_starred(self, ids, starred):
        self._post("edit-tag", {"i": ids, "a" if starred else "r": STARRED})

    def subscribe(self, url):
        if not decoded(self._post("subscription/quickadd", {"quickadd": url}), {"numResults": int})["numResults"]:
            raise FeedNotFound

    def unsubscribe(self, feed_id):
        self._post("subscription/edit", {"ac": "unsubscribe", "s": feed_id})

    def _post(self, path, form):
        return self.post(API + path, urlencode({**form, "T": "x"}, doseq=True))

    def _ids(self, query):
        path = f"{API}stream/items/ids?output=json&n=1000&{query}"
        page = decoded(self.get(path), IDS)
        refs = page["itemRefs"]
        while page.get("continuation"):
            page = decoded(self.get(f"{path}&{urlencode({'c': page['continuation']})}"), IDS)
            refs += page["itemRefs"]
        return {f"{int(ref['id']):016x}" for ref in refs}

    def _store(self, entry):
        links = [link["href"] for link in entry["alternate"]]
        self.articles[entry["id"].rpartition("/")[2]] = Article(
            feed=entry["origin"]["streamId"],
            title=entry["title"],
            link=links[0] if links else None,
            text=entry["summary"]["content"],
            published=entry["published"],
        )
