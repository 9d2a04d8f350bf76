"""Writes posts: saves, indexes, categorises and hides them, and counts their clicks and mentions."""
