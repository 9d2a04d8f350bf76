"""Reads a feed's bytes into clean entries. Nothing in this package touches Django, the network or the clock."""
