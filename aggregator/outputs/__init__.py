"""Sends posts out of Blogwire, as feeds, a static site, pages of changes, webhooks, snapshots and mirrors."""
