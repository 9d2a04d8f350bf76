"""Serves HTTP: thin adapters over the domain, and the gateway that caches and limits requests to them."""
