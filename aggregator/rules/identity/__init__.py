"""Decides which stored post an entry is, where a new post is listed, and whether a feed is still the same blog's.

Every function in this package is pure.
"""
