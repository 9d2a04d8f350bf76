"""Lets bloggers prove that a blog is theirs, and then look after it."""
