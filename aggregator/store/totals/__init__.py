"""Keeps the counts that are brought up to date as posts, polls and clicks are written."""
