"""Defines whether a reader has read a post, for queries and for marks that are held in memory.

A post's own mark decides, if it has one. Otherwise the post is read by default when it was loaded from an archive, or
when its id is at most the `up_to_post` of the reader's mark on its blog. A device applies the same rule to its copy of
the marks.
"""

from dataclasses import dataclass, field

from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, QuerySet

from aggregator.models import Mark, Post


def is_read_by(reader_id: int) -> ExpressionWrapper:
    """Returns an expression, for a query of posts, that is true where the reader has read the post."""
    own_mark = Mark.objects.filter(reader=reader_id, post=OuterRef("pk"))
    is_marked_read = Exists(own_mark.filter(read=True))
    is_marked_unread = Exists(own_mark.filter(read=False))
    return ExpressionWrapper(is_marked_read | (is_read_by_default(reader_id) & ~is_marked_unread), BooleanField())


def is_read_by_default(reader_id: int) -> Q:
    """Returns the condition that a post counts as read for as long as it has no mark of its own."""
    blog_mark = Mark.objects.filter(reader=reader_id, post=None, blog=OuterRef("blog"), up_to_post__gte=OuterRef("pk"))
    return Exists(blog_mark) | Q(archived=True)


def posts_unread_by_default() -> QuerySet[Post]:
    """Returns a subquery, for a query of blogs' marks, of the blog's public posts that are not read by default."""
    return Post.objects.public().filter(archived=False, blog=OuterRef("blog"), pk__gt=OuterRef("up_to_post"))


@dataclass
class BlogMarks:
    """Holds one reader's marks in one blog."""

    up_to_post: int | None = None  # This is None if the reader has no mark on the blog itself.
    posts: dict[int, bool] = field(default_factory=dict)  # Each post with a mark of its own maps to whether it is read.

    def covers(self, post_id: int) -> bool:
        """Returns whether the mark on the blog reaches as far as this post."""
        return post_id <= (self.up_to_post or 0)

    def is_read(self, post_id: int) -> bool:
        """The post must have a mark of its own, or not be archived."""
        return self.posts.get(post_id, self.covers(post_id))
