"""Erasing a post's text for good, with the traces of it that lie outside its row."""

from django.contrib.admin.models import LogEntry

from aggregator.models import Picture, Post
from aggregator.models.transitions import Event
from aggregator.store.pictures import links, thumbnails
from aggregator.store.posts import moderating


def erase(post_id: int) -> None:
    """Its copies are only hidden, since nobody has named them."""
    picture = links.picture_key(Post.objects.only("image_url", "image_is_dead").get(pk=post_id))
    moderating.apply_to_post(post_id, Event.ERASE)
    LogEntry.objects.filter(content_type__model="post", object_id=str(post_id)).update(object_repr=f"Post {post_id}")
    if picture:
        Picture.objects.filter(key=picture).delete()  # so retention finds the files, should this fail
        thumbnails.discard(picture)
