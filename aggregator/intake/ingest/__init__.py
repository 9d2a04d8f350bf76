"""Turns entries into stored posts, whether a poll, a push or an archive brings them. Start at `storing.py`."""
