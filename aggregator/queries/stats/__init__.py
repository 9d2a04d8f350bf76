"""Reads totals, series for graphs, and trending topics."""
