"""Keeps others in step with the change log, through pages of changes, webhooks, snapshots and mirrors."""
