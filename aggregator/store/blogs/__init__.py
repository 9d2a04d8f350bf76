"""Saves, edits, moves and removes blogs, and looks them up by address."""
