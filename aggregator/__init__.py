"""The domain: everything that Blogwire knows and does, apart from speaking HTTP to its clients."""
