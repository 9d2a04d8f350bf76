"""Brings blogs and posts in, by joining, fetching, polling, pushes and archives."""
