"""Tests what only Reeder does. Its source is closed, and reeder.py lists the few facts that its stand-in follows."""

from django.utils import timezone

from aggregator.models import Post
from tests.clients.feed_readers.reeder import Reeder


def test_reeder_stars_the_right_post_by_a_hex_id_that_has_no_letter(blog, reader, open_app):
    now = timezone.now()
    Post.objects.bulk_create(
        Post(pk=post_id, blog_id=blog.id, title=title, listed_at=now, found_at=now, updated_at=now)
        for post_id, title in [(0x900000, "Hex"), (900000, "Decimal")]
    )
    app = open_app(Reeder)
    assert app.ids("Hex") == ["0000000000900000"]
    app.set_starred(app.ids("Hex"), True)
    assert reader.titles("saved=true") == ["Hex"]
