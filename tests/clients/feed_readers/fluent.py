"""Stands in for Fluent Reader with its "Google Reader API" service. The app's source was read, and the app was not run.

It follows these files in src/ of yang991178/fluent-reader: scripts/models/services/greader.ts,
scripts/models/service.ts and components/settings/services/greader.tsx. The app cannot add or remove a feed.
"""

import re
from urllib.parse import urlencode

from tests.clients.feed_readers.stand_in import (
    API,
    FORM,
    READ,
    READING_LIST,
    STARRED,
    Article,
    Feed,
    Maybe,
    StandIn,
    Unreadable,
    decoded,
)

SUBSCRIPTION = {"id": str, "title": str, "url": str, "categories": Maybe([{"label": str}])}
IDS = {"itemRefs": Maybe([{"id": str}]), "continuation": Maybe(str)}
ENTRY = {
    "id": str,
    "title": str,
    "published": int,
    "crawlTimeMsec": str,
    "canonical": [{"href": str}],
    "summary": {"content": str},
    "categories": [str],
    "origin": {"streamId": str},
}
CONNECTIONS = 6  # Chromium opens no more than this to one host.


def decimal_id(entry):
    return str(int(entry["id"].rpartition("/")[2], 16))


class Fluent(StandIn):
    fetch_limit = 250  # This is the default of a setting.
    last_fetched = None
    last_id = None

    def base_from(self, address):
        return f"{address}/"  # The app adds a slash even after another.

    def authorization(self):
        return super().authorization() or {"Authorization": "undefined"}

    def post(self, path, form):
        return self.request("POST", path, {**self.authorization(), "Content-Type": f"{FORM};charset=UTF-8"}, form)

    def sign_in(self):
        answer = self.post("accounts/ClientLogin", urlencode({"Email": self.username, "Passwd": self.password}))
        self.auth = re.search(r"Auth=(\S+)", answer.body.decode())[1]
        self.get(f"{API}user-info")

    def sync(self):
        self._refresh_feeds()
        queries = [f"s={READING_LIST}&xt={READ}", f"s={STARRED}"]
        unread_ids, starred_ids = self.network.together(2, self._ids, queries)
        self.copy_state(unread_ids, starred_ids)
        entries = self._new_entries()
        for entry in entries:
            self._store(entry)
        if entries:
            self.last_id = decimal_id(entries[0])
            self.last_fetched = (int(entries[0]["crawlTimeMsec"]) + 500) // 1000  # The app rounds to the nearest.

    def set_read(self, ids, read):
        """Sends all the ids in one request, as the app does to mark what is older than some days."""
        self._edit_tag(ids, READ, read)

    def set_starred(self, ids, starred):
        for key in ids:
            self._edit_tag([key], STARRED, starred)

    def mark_feeds_read(self, feed_ids):
        forms = [urlencode({"s": feed_id}) for feed_id in feed_ids]
        self.network.together(CONNECTIONS, lambda form: self.post(f"{API}mark-all-as-read", form), forms)

    def _refresh_feeds(self):
        answer = self.get(f"{API}subscription/list?output=json")
        feeds = {}
        for subscription in decoded(answer, {"subscriptions": [SUBSCRIPTION]})["subscriptions"]:
            folders = [category["label"] for category in subscription.get("categories") or []]
            feeds[subscription["id"]] = Feed(subscription["title"], folders[:1])
        self.replace_feeds(feeds)

    def _ids(self, query):
        """Takes a page of under 1,000 ids for the last, whatever else it says."""
        path = f"{API}stream/items/ids?output=json&{query}&n=1000"
        page = decoded(self.get(path), IDS)
        ids = {ref["id"] for ref in page.get("itemRefs") or []}
        while page.get("continuation") and len(page.get("itemRefs") or []) >= 1000:
            page = decoded(self.get(f"{path}&c={page['continuation']}"), IDS)
            ids |= {ref["id"] for ref in page.get("itemRefs") or []}
        return ids

    def _new_entries(self):
        """Leaves a page at the item that came first in the last sync, but still goes on to the next page."""
        entries = []
        continuation = None
        while True:
            path = f"{API}stream/contents?output=json&n={min(self.fetch_limit - len(entries), 1000)}"
            if self.last_fetched:
                path += f"&ot={self.last_fetched}"
            if continuation:
                path += f"&c={continuation}"
            page = decoded(self.get(path), {"items": [ENTRY], "continuation": Maybe(str)})
            for entry in page["items"]:
                if decimal_id(entry) == self.last_id or len(entries) >= self.fetch_limit:
                    break
                entries.append(entry)
            continuation = page.get("continuation")
            if not continuation or len(entries) >= self.fetch_limit:
                return entries

    def _store(self, entry):
        key = decimal_id(entry)
        if key in self.articles:
            raise Unreadable(f"item {key} came again, and the app would show it twice")
        if not entry["canonical"]:
            raise Unreadable(f"item {key} has no link, and the sync ends")
        self.articles[key] = Article(
            feed=entry["origin"]["streamId"],
            title=entry["title"],
            link=entry["canonical"][0]["href"],
            text=entry["summary"]["content"],
            published=entry["published"],
            read=any(category.endswith("/state/com.google/read") for category in entry["categories"]),
            starred=any(category.endswith("/state/com.google/starred") for category in entry["categories"]),
        )

    def _edit_tag(self, ids, tag, add):
        self.post(f"{API}edit-tag", urlencode({"i": ids, "a" if add else "r": tag}, doseq=True))
