"""Bloggers who look after their own blogs."""
