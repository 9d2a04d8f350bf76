"""What leaves the site besides API responses: feeds, the static folder, webhooks, snapshots and mirrors."""
