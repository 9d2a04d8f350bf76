"""Holds what knows nothing of blogs or posts: errors, text, addresses, outbound HTTP, processes and the database."""
