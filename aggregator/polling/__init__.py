"""Schedule, claim, fetch, reconcile, store."""
