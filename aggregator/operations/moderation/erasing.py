"""Erases a post's text for good, together with the traces of it that lie outside its row."""

from django.contrib.admin.models import LogEntry

from aggregator.models import Picture, Post
from aggregator.models.transitions import Event
from aggregator.store.pictures import links, thumbnails
from aggregator.store.posts import moderating


def erase(post_id: int) -> None:
    """Erases a post, its thumbnails and its title in the admin's history. Its copies are hidden rather than erased."""
    post = Post.objects.only("image_url", "image_is_dead").get(pk=post_id)
    picture_key = links.picture_key(post)
    moderating.apply_to_post(post_id, Event.ERASE)  # Only a post that a person has named is destroyed.
    LogEntry.objects.filter(content_type__model="post", object_id=str(post_id)).update(object_repr=f"Post {post_id}")
    if picture_key:
        # The row goes first. If deleting the files then fails, retention finds that they have no row and deletes them.
        Picture.objects.filter(key=picture_key).delete()
        thumbnails.discard(picture_key)
