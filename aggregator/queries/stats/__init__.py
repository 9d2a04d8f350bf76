"""Totals, series for graphs, and trending topics."""
