"""Keeps a site running: start-up, health, moderation, retention, backups and repairs."""
