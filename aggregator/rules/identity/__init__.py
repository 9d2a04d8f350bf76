"""Which post an entry is, where a new one is listed, and whether a feed is still the blog that we knew. Pure."""
