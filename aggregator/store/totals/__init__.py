"""Counts that are kept up to date as posts, polls and clicks are written."""
