"""What readers keep, and what the owners of blogs can do."""
