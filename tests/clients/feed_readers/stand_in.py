"""Holds what the stand-ins for feed readers have in common.

A stand-in is at least as strict as its app. Where the app would log a failure and carry on with a wrong view, the
stand-in raises an exception.
"""

from dataclasses import dataclass

READING_LIST = "user/-/state/com.google/reading-list"
READ = "user/-/state/com.google/read"
STARRED = "user/-/state/com.google/starred"
LABEL = "user/-/label/"
ITEM = "tag:google.com,2005:reader/item/"
API = "reader/api/0/"
FORM = "application/x-www-form-urlencoded"
DAY_SECONDS = 24 * 3600


class Refused(Exception):
    def __init__(self, path, answer):
        super().__init__(f"{path} got {answer.status}: {answer.body[:200]!r}")
        self.path = path
        self.status = answer.status
        self.headers = answer.headers


class Unreadable(Exception):
    """Says that the app could not decode or store an answer."""


class FeedNotFound(Exception):
    """Says that the app tells its user that the feed could not be added."""


@dataclass(frozen=True)
class Maybe:
    """Marks a field that may be null or missing."""

    shape: object


def check_shape(value, shape, where="the answer"):
    """Raises Unreadable unless the value has the shape, which is a type, a Maybe, or a dict or a list of shapes."""
    if isinstance(shape, Maybe):
        if value is not None:
            check_shape(value, shape.shape, where)
        return
    wanted = shape if isinstance(shape, type) else type(shape)
    if type(value) is not wanted:
        raise Unreadable(f"{where} is {value!r}, where the app needs a {wanted.__name__}")
    if isinstance(shape, dict):
        for name, field_shape in shape.items():
            check_shape(value.get(name), field_shape, f"{where}.{name}")
    if isinstance(shape, list):
        for element in value:
            check_shape(element, shape[0], f"{where}[]")


def decoded(answer, shape):
    value = answer.json()
    check_shape(value, shape)
    return value


def batches(ids, size):
    ids = sorted(ids)
    return [ids[start : start + size] for start in range(0, len(ids), size)]


def with_last_slash(address):
    return address if address.endswith("/") else f"{address}/"


@dataclass
class Feed:
    title: str
    folders: list[str]


@dataclass
class Article:
    feed: str
    title: str
    link: str | None
    text: str
    published: int
    read: bool = False
    starred: bool = False


class StandIn:
    """Holds an account and the app's copy of it, with each feed and article under the id that the app gives it.

    A subclass has `sign_in`, `sync`, `set_read` and `set_starred`, and also `subscribe` and `unsubscribe` if its app
    can edit subscriptions.
    """

    timeout_seconds = 60

    def __init__(self, network, address, username, password):
        self.network = network
        self.base = self.base_from(address)
        self.username = username
        self.password = password
        self.auth = None
        self.token = None
        self.feeds = {}
        self.articles = {}

    def base_from(self, address):
        """Returns what the app puts before each path, given the address that its user typed."""
        return with_last_slash(address)

    def authorization(self):
        return {"Authorization": f"GoogleLogin auth={self.auth}"} if self.auth else {}

    def get(self, path):
        return self.request("GET", path, self.authorization())

    def post(self, path, form):
        return self.request("POST", path, {**self.authorization(), "Content-Type": FORM}, form)

    def request(self, method, path, headers, body=""):
        answer = self.network.send(method, self.base + path, headers, body.encode(), self.timeout_seconds)
        if answer.status != 200:
            raise Refused(path.partition("?")[0], answer)
        return answer

    def replace_feeds(self, feeds):
        """Keeps these feeds, and drops the others together with their articles."""
        self.feeds = feeds
        self.articles = {key: article for key, article in self.articles.items() if article.feed in feeds}

    def copy_state(self, unread_ids, starred_ids):
        for key, article in self.articles.items():
            article.read = key not in unread_ids
            article.starred = key in starred_ids

    def feed_id(self, title):
        (key,) = [key for key, feed in self.feeds.items() if feed.title == title]
        return key

    def ids(self, *titles):
        return [key for key, article in self.articles.items() if article.title in titles]

    def article(self, title):
        (key,) = self.ids(title)
        return self.articles[key]

    def titles(self, **state):
        """Returns the sorted titles of the articles, or of those in a state such as `read=True`."""
        return sorted(article.title for article in self.articles.values() if state.items() <= vars(article).items())

    def folders_by_feed(self):
        return {feed.title: feed.folders for feed in self.feeds.values()}
