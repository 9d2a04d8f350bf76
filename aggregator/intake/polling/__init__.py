"""Polls blogs, and decides what each server's response means for its blog. Start at `loop.py`."""
