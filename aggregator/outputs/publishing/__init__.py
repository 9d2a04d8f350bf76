"""Publishes posts as feeds, and as a static site in a folder."""
