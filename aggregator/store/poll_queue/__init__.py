"""Which blog is polled next, and which worker has it."""
