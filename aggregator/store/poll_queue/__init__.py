"""Keeps the polling queue: which blog is polled next, and which worker has it."""
