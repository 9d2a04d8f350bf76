"""Runs pure functions on what blogs send, in other processes, under a budget of CPU time and memory."""
