"""Holds the shared helpers that go round the ORM."""
