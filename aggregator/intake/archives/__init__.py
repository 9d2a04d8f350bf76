"""Brings in a blog's older posts, from an archive or from the older pages of its own feed."""
