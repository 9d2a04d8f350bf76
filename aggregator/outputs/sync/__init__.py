"""What follows the change log: `changes/`, webhooks, snapshots and mirrors."""
