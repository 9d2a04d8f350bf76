"""Measures speed and memory. benchmarks/README.md says how to run each module."""
