"""Answers the reads that both APIs share: listings, search, related posts, stories and statistics."""
