"""Parses dates, in any language and spelling."""
