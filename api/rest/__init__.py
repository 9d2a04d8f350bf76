"""Serves the REST API, at /api/v1/."""
