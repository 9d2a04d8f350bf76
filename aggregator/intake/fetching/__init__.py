"""Fetches and parses the feed at an address. Nothing in this package touches the database."""
