"""Bringing in older posts: from an archive, or from the pages of a blog's own feed."""
