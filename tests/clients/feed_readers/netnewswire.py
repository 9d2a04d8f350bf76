"""Stands in for NetNewsWire with a "FreshRSS" account. The app's source was read, and the app was not run.

It follows these files in Modules/Account/Sources/Account/ReaderAPI/ of Ranchero-Software/NetNewsWire:
ReaderAPIAccountDelegate.swift, ReaderAPICaller.swift, ReaderAPIEntry.swift, ReaderAPISubscription.swift,
ReaderAPITag.swift and URLRequest+ReaderAPI.swift. The app uses one connection, and writes its forms by hand.
"""

import time
from email.utils import parsedate_to_datetime
from urllib.parse import quote, urlencode

from tests.clients.feed_readers.stand_in import (
    API,
    DAY_SECONDS,
    ITEM,
    LABEL,
    READ,
    READING_LIST,
    STARRED,
    Article,
    Feed,
    FeedNotFound,
    Maybe,
    Refused,
    StandIn,
    Unreadable,
    batches,
    decoded,
)

TAGS = {"tags": [{"id": str, "type": Maybe(str)}]}
SUBSCRIPTION = {
    "id": str,
    "title": Maybe(str),
    "categories": [{"id": str, "label": str}],
    "url": Maybe(str),
    "htmlUrl": Maybe(str),
    "iconUrl": Maybe(str),
}
IDS = {"itemRefs": Maybe([{"id": str}]), "continuation": Maybe(str)}
ENTRY = {
    "id": str,
    "title": Maybe(str),
    "author": Maybe(str),
    "published": Maybe(int),
    "crawlTimeMsec": Maybe(str),
    "timestampUsec": Maybe(str),
    "summary": {"content": Maybe(str)},
    "alternate": Maybe([{"href": Maybe(str)}]),
    "categories": [str],
    "origin": {"streamId": str, "title": Maybe(str)},
}
CONTENTS = {"id": str, "updated": int, "items": [ENTRY]}
QUICK_ADD = {"numResults": int, "error": Maybe(str), "streamId": Maybe(str)}


def escaped(text):
    return quote(text, safe="!$'()*,;=:[]")


def three_months_ago():
    return int(time.time()) - 92 * DAY_SECONDS


class NetNewsWire(StandIn):
    last_fetch = None  # This is the server's time, from the Date header.

    def sign_in(self):
        self.auth = None
        form = urlencode({"Email": self.username, "Passwd": self.password}, quote_via=quote)
        lines = self.post("accounts/ClientLogin", form).body.decode().split("\n")
        pairs = [line.split("=") for line in lines]
        self.auth = dict(pair for pair in pairs if len(pair) == 2)["Auth"]

    def sync(self):
        try:
            self._refresh_feeds()
        except Refused as refusal:
            if refusal.status not in (401, 403):
                raise
            self.sign_in()
            self._refresh_feeds()
        new_ids, date = self._ids(f"ot={self.last_fetch or three_months_ago()}&s={READING_LIST}")
        if new_ids:
            self.last_fetch = int(parsedate_to_datetime(date).timestamp())
        self._refresh_articles(new_ids)

    def set_read(self, ids, read):
        self._edit_tag(ids, READ, read)

    def set_starred(self, ids, starred):
        self._edit_tag(ids, STARRED, starred)

    def subscribe(self, url, folder="Mine"):
        """Adds a feed to a folder, since the app allows no feed outside one in this kind of account."""
        result = decoded(self._post("subscription/quickadd", f"quickadd={escaped(url)}"), QUICK_ADD)
        if not result["numResults"]:
            raise FeedNotFound
        feed_id = result["streamId"]
        listed = {subscription["id"]: subscription for subscription in self._subscriptions()}
        if feed_id not in listed:
            raise FeedNotFound
        self._post("subscription/edit", f"s={feed_id}&ac=edit&a={LABEL}{escaped(folder)}")
        self.feeds[feed_id] = Feed(listed[feed_id]["title"], [folder])
        new_ids, _ = self._ids(f"ot={three_months_ago()}&s={feed_id}")
        self._refresh_articles(new_ids)

    def unsubscribe(self, feed_id):
        self._post("subscription/edit", f"s={feed_id}&ac=unsubscribe")

    def rename_feed(self, feed_id, title):
        self._post("subscription/edit", f"s={feed_id}&ac=edit&t={escaped(title)}")

    def rename_folder(self, old_name, new_name):
        self._post("rename-tag", f"s={LABEL}{escaped(old_name)}&dest={LABEL}{escaped(new_name)}")

    def _post(self, path, fields):
        if self.token is None:
            self.token = self.get(f"{API}token").body.decode()
        return self.post(API + path, f"T={self.token}&{fields}")

    def _subscriptions(self):
        answer = self.get(f"{API}subscription/list?output=json")
        return decoded(answer, {"subscriptions": [SUBSCRIPTION]})["subscriptions"]

    def _refresh_feeds(self):
        tags = decoded(self.get(f"{API}tag/list?output=json"), TAGS)["tags"]
        folder_names = {tag["id"]: tag["id"].partition("/label/")[2] for tag in tags if "/label/" in tag["id"]}
        feeds = {}
        for subscription in self._subscriptions():
            folder_ids = [category["id"] for category in subscription["categories"]]
            if not folder_names.keys() >= set(folder_ids):
                raise Unreadable(f"tag/list lacks one of {folder_ids}, so the app stops putting feeds in folders")
            feeds[subscription["id"]] = Feed(subscription["title"], [folder_names[key] for key in folder_ids])
        self.replace_feeds(feeds)

    def _ids(self, query):
        """Returns the ids from all of a stream's pages, and the Date header of the first."""
        path = f"{API}stream/items/ids?n=1000&output=json&{query}"
        first_answer = self.get(path)
        page = decoded(first_answer, IDS)
        ids = {ref["id"] for ref in page.get("itemRefs") or []}
        while ids and page.get("continuation") is not None:
            page = decoded(self.get(f"{path}&c={quote(page['continuation'], safe='+/')}"), IDS)
            ids |= {ref["id"] for ref in page.get("itemRefs") or []}
        return ids, first_answer.headers["Date"]

    def _refresh_articles(self, new_ids):
        unread_ids, _ = self._ids(f"s={READING_LIST}&xt={READ}")
        starred_ids, _ = self._ids(f"s={STARRED}")
        for batch in batches((new_ids | unread_ids | starred_ids) - self.articles.keys(), 150):
            # These ids have no leading zeros, unlike those that the app sends to edit-tag.
            fields = "&".join(f"i={ITEM}{int(key):x}" for key in batch)
            for entry in decoded(self._post("stream/items/contents", f"output=json&{fields}"), CONTENTS)["items"]:
                self._store(entry)
        self.copy_state(unread_ids, starred_ids)

    def _store(self, entry):
        key = str(int(entry["id"].rpartition("/")[2], 16))
        links = [link["href"] for link in entry.get("alternate") or []]
        self.articles[key] = Article(
            feed=entry["origin"]["streamId"],
            title=entry.get("title"),
            link=links[0] if links else None,
            text=entry["summary"].get("content"),
            published=entry.get("published"),
        )

    def _edit_tag(self, ids, tag, add):
        for batch in batches(ids, 1000):
            fields = "&".join(f"i={ITEM}{int(key):016x}" for key in batch)
            self._post("edit-tag", f"{fields}&{'a' if add else 'r'}={tag}")
