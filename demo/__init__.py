"""Runs Blogwire on sample blogs that are served from loopback and keep publishing."""
