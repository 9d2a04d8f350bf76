"""Keeping a site running: start-up, health, retention, backups and repairs."""
