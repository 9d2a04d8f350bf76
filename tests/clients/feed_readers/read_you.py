"""Stands in for Read You with a "FreshRSS" account. The app's source was read, and the app was not run.

It follows these files of ReadYouApp/ReadYou: AddFreshRSSAccountDialog.kt, GoogleReaderRssService.kt,
GoogleReaderAPI.kt, GoogleReaderDTO.kt, RetryableTask.kt and Article.kt.
"""

import html
import re
import time
from urllib.parse import urlencode

from tests.clients.feed_readers.stand_in import (
    API,
    DAY_SECONDS,
    FORM,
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

SUBSCRIPTION = {
    "id": str,
    "title": Maybe(str),
    "categories": Maybe([{"id": Maybe(str), "label": Maybe(str)}]),
    "url": str,
    "iconUrl": Maybe(str),
}
IDS = {"itemRefs": Maybe([{"id": str}]), "continuation": Maybe(str)}
ENTRY = {
    "id": str,
    "crawlTimeMsec": Maybe(str),
    "published": Maybe(int),
    "title": Maybe(str),
    "author": Maybe(str),
    "summary": Maybe({"content": Maybe(str)}),
    "categories": Maybe([str]),
    "origin": {"streamId": str, "htmlUrl": Maybe(str)},
    "canonical": Maybe([{"href": Maybe(str)}]),
    "alternate": Maybe([{"href": Maybe(str)}]),
}
CONTENTS = {"id": Maybe(str), "updated": Maybe(int), "items": Maybe([ENTRY])}
QUICK_ADD = {"numResults": Maybe(int), "query": Maybe(str), "streamId": Maybe(str), "streamName": Maybe(str)}


def shown(title):
    """Returns what is left of a title once the app has read it as HTML."""
    return html.unescape(re.sub(r"</?[a-zA-Z][^>]*>?", "", title or ""))


class ReadYou(StandIn):
    timeout_seconds = 10

    def sign_in(self):
        self._log_in()
        decoded(self._call("user-info"), {"userName": Maybe(str)})

    def sync(self):
        if not self.auth:
            self._log_in()
        queries = [f"&s={READING_LIST}&xt={READ}", f"&s={STARRED}", self.read_query()]
        unread_ids, starred_ids, read_ids = self.network.together(3, self._ids, queries)
        for key, article in self.articles.items():
            article.starred = key in starred_ids
            if key in read_ids | unread_ids:  # An article that is in neither list stays as it was.
                article.read = key not in unread_ids
        self._refresh_feeds()
        self._download(unread_ids | starred_ids | read_ids, unread_ids, starred_ids)

    def read_query(self):
        return f"&s={READING_LIST}&it={READ}&ot={int(time.time()) - 31 * DAY_SECONDS}"

    def refresh_feed(self, feed_id):
        queries = [f"&s=feed/{feed_id}&xt={READ}", f"&s=feed/{feed_id}", f"&s={STARRED}"]
        unread_ids, all_ids, starred_ids = self.network.together(3, self._ids, queries)
        self._download(all_ids, unread_ids, starred_ids)

    def set_read(self, ids, read):
        for batch in batches(ids, 500):
            self._write("edit-tag", {"i": batch, "a" if read else "r": READ})

    def set_starred(self, ids, starred):
        for key in ids:
            self._write("edit-tag", {"i": key, "a" if starred else "r": STARRED})

    def subscribe(self, url, title="My name for it", folder="Defaults"):
        """Sends the address twice, and unescaped in the query string. The app then always names and files the feed."""
        result = decoded(self._call("subscription/quickadd", f"&quickadd={url}", {"quickadd": url}), QUICK_ADD)
        if result.get("streamId") is None:
            raise FeedNotFound
        feed_id = result["streamId"].replace("feed/", "")
        self._write("subscription/edit", {"ac": "edit", "s": f"feed/{feed_id}", "a": LABEL + folder, "t": title})

    def unsubscribe(self, feed_id):
        self._write("subscription/edit", {"ac": "unsubscribe", "s": f"feed/{feed_id}"})

    def add_folder(self, name):
        self._write("subscription/edit", {"ac": "edit", "a": LABEL + name})

    def delete_folder(self, name):
        for feed_id, feed in self.feeds.items():
            if name in feed.folders:
                self.unsubscribe(feed_id)
        self._write("disable-tag", {"s": LABEL + name})

    def _log_in(self):
        form = {"output": "json", "Email": self.username, "Passwd": self.password, "client": "ReadYou"}
        form |= {"accountType": "HOSTED_OR_GOOGLE", "service": "reader"}
        answer = self.request("POST", "accounts/ClientLogin", {"Content-Type": FORM}, urlencode(form))
        lines = answer.body.decode().split("\n")
        self.auth = next(line.removeprefix("Auth=") for line in lines if line.startswith("Auth="))
        self.token = self.get(f"{API}token").body.decode()

    def _call(self, path, query="", form=None):
        """Logs in and tries once more after a 401. The app does so after any failure, which would hide a fault."""
        try:
            return self._attempt(path, query, form)
        except Refused as refusal:
            if refusal.status != 401:
                raise
        self._log_in()
        return self._attempt(path, query, form)

    def _attempt(self, path, query, form):
        target = f"{API}{path}?output=json{query}"
        if form is None:
            return self.get(target)
        return self.post(target, urlencode({**form, "T": self.token}, doseq=True))

    def _write(self, path, form):
        """Needs an answer of one word, which is all that the app's JSON parser takes as a string without quotes."""
        text = self._call(path, form=form).body.decode()
        if not text.strip().isalpha():
            raise Unreadable(f"{path} answered {text!r}")

    def _refresh_feeds(self):
        answer = self._call("subscription/list")
        feeds = {}
        for subscription in decoded(answer, {"subscriptions": [SUBSCRIPTION]})["subscriptions"]:
            folders = [category["label"] for category in subscription.get("categories") or []]
            feeds[subscription["id"].replace("feed/", "")] = Feed(shown(subscription.get("title")), folders[:1])
        self.replace_feeds(feeds)

    def _ids(self, query):
        page = decoded(self._call("stream/items/ids", f"{query}&n=1000"), IDS)
        ids = {ref["id"] for ref in page.get("itemRefs") or []}
        while page.get("continuation") is not None:
            page = decoded(self._call("stream/items/ids", f"{query}&n=1000&c={page['continuation']}"), IDS)
            ids |= {ref["id"] for ref in page.get("itemRefs") or []}
        return ids

    def _download(self, ids, unread_ids, starred_ids):
        for entries in self.network.together(8, self._contents, batches(ids - self.articles.keys(), 100)):
            for entry in entries:
                self._store(entry, unread_ids, starred_ids)

    def _contents(self, ids):
        return decoded(self._call("stream/items/contents", form={"i": ids}), CONTENTS).get("items") or []

    def _store(self, entry, unread_ids, starred_ids):
        digits = entry["id"].removeprefix(ITEM)
        if len(digits) != 16:
            raise Unreadable(f"the app drops an item with the id {entry['id']}")
        key = str(int(digits, 16))
        feed_id = entry["origin"]["streamId"].replace("feed/", "")
        if feed_id not in self.feeds or key in self.articles:
            raise Unreadable(f"item {key} of feed {feed_id} breaks a constraint in the app's database")
        links = [link["href"] for link in entry.get("canonical") or entry.get("alternate") or []]
        self.articles[key] = Article(
            feed=feed_id,
            title=shown(entry.get("title")),
            link=links[0] if links else entry["origin"].get("htmlUrl"),
            text=(entry.get("summary") or {}).get("content"),
            published=entry.get("published"),
            read=key not in unread_ids,
            starred=key in starred_ids,
        )


class ReadYouAsGoogleReader(ReadYou):
    """Has the app's other kind of account, which asks in another way for what has been read."""

    def read_query(self):
        return super().read_query().replace(f"&s={READING_LIST}&it=", "&s=")
