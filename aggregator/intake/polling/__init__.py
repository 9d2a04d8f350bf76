"""The polling loop, and what a server's response means for a blog."""
