"""What runs before Django, on the event loop: limits, the cache of finished pages, and event streams."""
