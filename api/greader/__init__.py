"""Serves the Google Reader API, as FreshRSS does. It has no specification, so the apps' needs are noted where met."""
