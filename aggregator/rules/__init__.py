"""Decides, in pure functions, which post an entry is, when to poll, how to rank, and what a list of blogs says."""
