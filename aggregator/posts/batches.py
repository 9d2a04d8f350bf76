"""Working through stored posts in the background."""

from collections.abc import Iterable, Iterator

from django.db.models import QuerySet
from django.db.models.functions import Length

from aggregator.core.lookups import among
from aggregator.models import Blog, Post

MOST_CHARACTERS = 300_000  # of HTML at a time, since polls share the sandbox


def with_content(posts: QuerySet[Post], *columns: str) -> Iterator[list[Post]]:
    batches: list[list[int]] = []
    room = 0
    for post_id, size in posts.order_by("-pk").values_list("pk", Length("content_html") + Length("withheld_html")):
        if size > room or not batches:
            batches.append([])
            room = MOST_CHARACTERS
        batches[-1].append(post_id)
        room -= size
    for ids in batches:
        yield list(Post.objects.filter(pk__in=ids).only("blog_id", "content_html", *columns).order_by("-pk"))


def under_lock(ids: Iterable[int], posts: QuerySet[Post]) -> list[Post]:
    """These posts as they now are, each with its blog, which no poll can then write until the transaction ends."""
    posts = posts.filter(among(ids)).exclude(state=Post.State.ERASED).order_by("pk")
    blogs = Blog.objects.select_for_update().filter(pk__in=posts.values("blog")).order_by("pk")
    locked = {blog.pk: blog for blog in blogs}
    found = [post for post in posts if post.blog_id in locked]
    for post in found:
        post.blog = locked[post.blog_id]
    return found
