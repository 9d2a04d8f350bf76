"""Makes the terms by which a post is found, and reads what a searcher types. Everything here is pure."""
