"""Finding posts and blogs by their words."""
