"""The numbered record of every public change to a blog or a post."""
