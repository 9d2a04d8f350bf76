"""The background jobs, and when each is worth running."""
