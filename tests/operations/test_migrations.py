"""Migrates rows of the first release that no site built in a test has: odd names, old leaks and polls under way."""

import pytest

pytestmark = pytest.mark.deployment

RELEASED = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from aggregator.core.addresses import comparable_url
from aggregator.core.hashing import hash64
apps = MigrationExecutor(connection).migrate([("aggregator", "0004_quick_compression")]).apps
now = timezone.now()
def make(model, apps=apps, **fields):
    return apps.get_model("aggregator", model).objects.create(**fields)
url = "https://bücher.example/feed"
error = "The feed redirects to https://b.example/?token=sesame, which is odd."
blog = make("Blog", name="Books", feed_url=url, platform="bücher.example",
            line="leased", lease=7, next_poll_at=now, last_polled_at=now,
            last_read_at=now, last_error=error, pushed_until=now)
make("Address", key=hash64(comparable_url(url)), blog=blog)
make("Subscription", blog=blog, key="key", request_at=now)
make("Post", blog=blog, title="Kept", listed_at=now, updated_at=now, clicks=3)
first = make("Post", blog=blog, title="First", guid="1", listed_at=now, updated_at=now)
make("Post", blog=blog, title="Its copy", guid="1", copy_of=first.pk, listed_at=now, updated_at=now)
make("Post", blog=blog, title="Another", guid="1", listed_at=now, updated_at=now)
twice = {"action": "skipped", "why": "It stands twice in the feed.", "post": None, "title": "Rude"}
make("Poll", blog=blog, slot=0, at=now, result="failed", detail=error, entries=[twice])
make("Blog", name="Unread", feed_url="https://unread.example/", platform="unread.example",
     line="@unread.example", next_poll_at=now.replace(year=now.year + 1, day=1))
make("Blog", name="Asking", feed_url="https://asking.example/", platform="asking.example", status="pending")
"""
NOW = """
from aggregator.models import Blog, QueueEntry, Subscription
from django.utils import timezone
blogs = Blog.objects.order_by("pk")
print(*blogs.values_list("queue__platform", "health__address_is_untried", "queue__state"), end=" ")
print(Subscription.objects.get().expires_at is None, QueueEntry.objects.due(timezone.now()).filter(lease=0).count())
"""


def test_the_released_database_is_migrated_whole(instance):
    blogwire = instance(migrated=False)
    blogwire.run("shell", "-c", RELEASED)
    blogwire.start("web")
    posts = blogwire.everything("posts/?ids=1,2,3,4")
    assert [(post["title"], post["clicks"], post["entry_id"][:9]) for post in posts] == [
        ("Another", 0, "urn:uuid:"),
        ("Its copy", 0, "1"),
        ("First", 0, "1"),
        ("Kept", 3, "urn:uuid:"),
    ]
    assert [blog["name"] for blog in blogwire.everything("blogs/?sort=popular")] == ["Books", "Unread"]
    (books,) = blogwire.everything("blogs/?url=xn--bcher-kva.example/feed")
    public = str([books, blogwire.everything(f"blogs/{books['id']}/polls/")])
    assert "an address at b.example, which is odd" in public
    assert "sesame" not in public
    assert "Rude" not in public
    assert blogwire.run("shell", "-v0", "-c", NOW).stdout.strip() == (
        "('xn--bcher-kva.example', False, 'scheduled') ('unread.example', True, 'new') "
        "('?asking.example', True, 'new') False 2"
    )
