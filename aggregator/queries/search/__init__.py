"""Finds posts and blogs by their words."""
