"""Holds what tests and benchmarks share: loopback blogs, real processes, and servers of their own."""
