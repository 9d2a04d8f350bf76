"""Subscribes to hubs, and receives what they push (https://www.w3.org/TR/websub/)."""
