"""Saves and restores a backup: one portable file that holds the whole database, whether SQLite or PostgreSQL.

The file is gzipped JSON Lines: a header that names the applied migrations; for each table an object that describes it,
then its rows as arrays; and an object that marks the end.
"""
