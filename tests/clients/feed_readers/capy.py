"""Stands in for Capy Reader with a "FreshRSS" account. The app's source was read, and the app was not run.

It follows these files of jocmp/capyreader: LoginViewModel.kt, FreshRSSPath.kt, ReaderCredentials.kt,
ReaderAccountDelegate.kt and HttpClientBuilder.kt, and in readerclient/, GoogleReader.kt and the classes that it
decodes. Where the app's versions differ over a field, the strictest one is followed.
"""

from urllib.parse import quote, urlencode

from tests.clients.feed_readers.stand_in import (
    API,
    ITEM,
    LABEL,
    READ,
    READING_LIST,
    STARRED,
    Article,
    Feed,
    FeedNotFound,
    Maybe,
    StandIn,
    Unreadable,
    batches,
    decoded,
    with_last_slash,
)

FRESHRSS_PATH = "api/greader.php/"
SUBSCRIPTION = {
    "id": str,
    "title": str,
    "categories": [{"id": str, "label": Maybe(str)}],
    "url": str,
    "htmlUrl": str,
    "iconUrl": str,
}
TAGS = {"tags": [{"id": str, "type": Maybe(str)}]}
IDS = {"itemRefs": [{"id": str}], "continuation": Maybe(str)}
ENTRY = {
    "id": str,
    "published": int,
    "title": str,
    "canonical": [{"href": str}],
    "summary": {"content": str},
    "origin": {"streamId": str, "htmlUrl": str, "title": str},
    "content": Maybe({"content": str}),
    "author": Maybe(str),
    "enclosure": Maybe([{"href": str, "type": str}]),
    "categories": Maybe([str]),
}
QUICK_ADD = {"numResults": Maybe(int), "query": Maybe(str), "streamId": Maybe(str), "streamName": Maybe(str)}


class Capy(StandIn):
    timeout_seconds = 30

    def base_from(self, address):
        address = with_last_slash(address)
        return address if address.endswith(FRESHRSS_PATH) else address + FRESHRSS_PATH

    def sign_in(self):
        """Sends the password in the query string. The app does this once, and keeps only the token that it gets."""
        query = urlencode({"Email": self.username, "Passwd": self.password}, quote_via=quote)
        text = self.request("POST", f"accounts/ClientLogin?{query}", {}).body.decode()
        lines = [line.split("=") for line in text.split("\n")]
        self.auth = {parts[0]: parts[-1] for parts in lines}["Auth"]

    def sync(self):
        self._refresh_feeds()
        for tag in decoded(self.get(f"{API}tag/list?output=json"), TAGS)["tags"]:
            if tag.get("type") not in (None, "folder", "tag"):
                raise Unreadable(f"the app knows no tag of the type {tag['type']}")
        self._refresh_articles()

    def refresh_folder(self, name):
        self._refresh_feeds()
        self._refresh_articles(LABEL + name)

    def refresh_today(self):
        self._refresh_feeds()
        self._refresh_articles(READ)

    def set_read(self, ids, read):
        for batch in batches(ids, 1000) if read else [ids]:
            self._edit_tag(batch, READ, read)

    def set_starred(self, ids, starred):
        self._edit_tag(ids, STARRED, starred)

    def subscribe(self, url):
        result = decoded(self._post("subscription/quickadd?output=json", quickadd=url), QUICK_ADD)
        if result.get("streamId") is None or result.get("query") is None:
            raise FeedNotFound
        self._refresh_feeds()
        if result["streamId"] not in self.feeds:
            raise Unreadable("the feed that was added is not among the subscriptions")
        self._refresh_articles(result["streamId"])

    def unsubscribe(self, feed_id):
        self._post("subscription/edit", s=feed_id, ac="unsubscribe")

    def edit_feed(self, feed_id, title, folder):
        self._post("subscription/edit", s=feed_id, ac="edit", a=LABEL + folder, t=title)

    def _fetch_token(self):
        if self.token is None:
            self.token = self.get(f"{API}token").body.decode()

    def _post(self, path, **fields):
        self._fetch_token()
        return self.post(API + path, urlencode({**fields, "T": self.token}, doseq=True))

    def _refresh_feeds(self):
        answer = self.get(f"{API}subscription/list?output=json")
        feeds = {}
        for subscription in decoded(answer, {"subscriptions": [SUBSCRIPTION]})["subscriptions"]:
            folders = [category.get("label") for category in subscription["categories"]]
            feeds[subscription["id"]] = Feed(subscription["title"], folders)
        self.replace_feeds(feeds)

    def _ids(self, stream, **filters):
        """Returns the ids from all of a stream's pages, as 16 hex digits each."""
        query = {"s": stream, "n": 10_000, **filters, "output": "json"}
        ids = set()
        while True:
            page = decoded(self.get(f"{API}stream/items/ids?{urlencode(query, quote_via=quote)}"), IDS)
            ids |= {f"{int(ref['id']):016x}" for ref in page["itemRefs"]}
            if page.get("continuation") is None:
                return ids
            query["c"] = page["continuation"]

    def _refresh_articles(self, stream=None):
        """Downloads the starred and the unread articles. The app gets read ones only with a stream that is open."""
        starred_ids = self._ids(STARRED)
        unread_ids = self._ids(READING_LIST, xt=READ)
        self.copy_state(unread_ids, starred_ids)
        stream_ids = self._ids(stream) if stream else set()
        missing_ids = (starred_ids | unread_ids | stream_ids) - self.articles.keys()
        for entries in self.network.together(8, self._contents, batches(missing_ids, 250)):
            for entry in entries:
                self._store(entry)

    def _contents(self, ids):
        answer = self._post("stream/items/contents?output=json", i=[ITEM + key for key in ids])
        return decoded(answer, {"items": [ENTRY]})["items"]

    def _store(self, entry):
        links = [link["href"] for link in entry["canonical"]]
        categories = entry.get("categories") or []
        self.articles[entry["id"].rpartition("/")[2]] = Article(
            feed=entry["origin"]["streamId"],
            title=entry["title"],
            link=links[0] if links else None,
            text=(entry.get("content") or entry["summary"])["content"],
            published=entry["published"],
            read=any(category.endswith("state/com.google/read") for category in categories),
            starred=any(category.endswith("state/com.google/starred") for category in categories),
        )

    def _edit_tag(self, ids, tag, add):
        change = {"a" if add else "r": tag}
        self._post("edit-tag?output=json", i=[ITEM + key for key in ids], **change)
