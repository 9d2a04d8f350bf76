"""Finds posts of other blogs that are about the same thing as a given post."""

from aggregator.queries.related.choosing import MAX_LIMIT, RelatedFilter, related_posts

__all__ = ["MAX_LIMIT", "RelatedFilter", "related_posts"]
