"""The HTML inside a feed: its text, its pictures, and what is safe to keep of it."""
