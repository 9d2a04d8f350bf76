"""The change log and what follows it: webhooks, snapshots and mirrors."""
