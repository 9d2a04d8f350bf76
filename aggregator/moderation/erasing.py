"""Erasing a post's text for good, with the traces of it that lie outside its row."""

from django.contrib.admin.models import LogEntry

from aggregator.models import Picture, Post
from aggregator.models.transitions import Event
from aggregator.pictures import links, making
from aggregator.posts import articles


def erase(post_id: int) -> None:
    posts = articles.possible_copies(post_id)
    pictures = {post.pk: links.picture_key(post) for post in posts.only("image_url", "image_is_dead")}
    articles.apply_to_post(post_id, Event.ERASE)
    for erased in Post.objects.filter(pk__in=pictures, state=Post.State.ERASED).values_list("pk", flat=True):
        history = LogEntry.objects.filter(content_type__model="post", object_id=str(erased))
        history.update(object_repr=f"Post {erased}")
        if pictures[erased]:
            Picture.objects.filter(key=pictures[erased]).delete()  # so retention finds the files, should this fail
            making.discard(pictures[erased])
