"""Judges whether two posts are on one subject, by their words, links and tags."""
