"""Pure: the terms by which a post is found, and what a searcher types."""
