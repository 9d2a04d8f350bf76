"""What runs before Django, on the event loop: limits, turns, the cache of responses, and open streams."""
