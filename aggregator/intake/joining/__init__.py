"""Adds blogs: by address, from a list, or at the request of a stranger."""
