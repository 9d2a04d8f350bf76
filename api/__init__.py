"""HTTP: thin adapters over the domain, and the cache and limits in front of them."""
