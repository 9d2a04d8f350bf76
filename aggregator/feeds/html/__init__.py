"""Extracts the text and pictures of the HTML inside a feed, and makes that HTML safe to show."""
