import pytest

from aggregator.models import Post


class Copy:
    """Keeps a copy of a reader's marks and picks, as the docs tell a device to."""

    def __init__(self, device):
        self.device = device
        self.cursors = {}
        self.rows = {}

    def sync(self, kind):
        rows = self.rows.setdefault(kind, {})
        more = True
        while more:
            response = self.device.call("GET", f"me/{kind}/?since={self.cursors.get(kind, '')}")
            if response.status_code == 410:
                rows.clear()
                del self.cursors[kind]
                continue
            page = response.json()
            for row in page["results"]:
                rows[(row["blog"], row["post"]) if kind == "read" else row["id"]] = row
            self.cursors[kind] = page["cursor"]
            more = page["more"]
        return rows

    def picked(self, kind):
        return {row["id"] for row in self.sync(kind).values() if not row["removed"]}

    def read(self):
        """Returns the titles of the public posts that the copied marks say are read."""
        marks = self.sync("read")

        def is_read(post):
            if own := marks.get((post.blog_id, post.pk)):
                return own["read"]
            return post.archived or post.pk <= marks.get((post.blog_id, None), {"up_to_post": 0})["up_to_post"]

        return {post.title for post in Post.objects.public() if is_read(post)}


@pytest.fixture
def copy_on():
    return Copy


@pytest.fixture
def read_by():
    """Returns the titles of the public posts that the API says a reader has read, in muted blogs too."""

    def titles(reader):
        ids = ",".join(map(str, Post.objects.values_list("pk", flat=True)))
        return {post["title"] for post in reader.everything(f"posts/?limit=100&ids={ids}") if post["read"]}

    return titles
