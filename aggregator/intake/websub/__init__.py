"""Subscribing to hubs, and receiving what they push (https://www.w3.org/TR/websub/)."""
