"""Runs ahead of Django, on the event loop: rate limits, fair queues, the response cache and open streams."""
