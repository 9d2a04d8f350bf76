"""Thumbnails of posts and icons of blogs."""
