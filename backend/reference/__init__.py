"""Generates the tables in docs/reference/ from the code's own declarations."""
