"""Counts a blog's followers for its owner, who never learns who they are."""

from aggregator.models import Pick


def follower_count(blog_id: int) -> int:
    return Pick.objects.filter(blog=blog_id, kind=Pick.Kind.FOLLOWING, removed=False).count()
