"""Extends Django's PostgreSQL backend with settings for each transaction, and a quicker parser of times."""
