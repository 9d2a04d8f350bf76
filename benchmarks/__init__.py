"""Speed and memory, each measured as a ratio in one run. docs/performance.md says how to run them."""
