"""What knows nothing of blogs or posts: errors, text, addresses, outbound HTTP, and ways to wait and to write."""
