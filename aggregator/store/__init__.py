"""Writes blogs, posts, pictures, totals, the change log and the polling queue."""
