"""Holds what readers keep, and what the owners of blogs can do."""
