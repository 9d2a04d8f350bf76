"""Dates, in any language and spelling."""
