"""Keeps the change log, which is the numbered record of every public change to a blog or a post."""
