"""Finds the formulas in a post, and writes them as plain text for its excerpt."""
