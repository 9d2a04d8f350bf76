"""Lists posts and blogs for both APIs.

`filters.py` declares what a client can ask for, and `conditions.py` makes that into conditions for the ORM.
`posts.py` and `blogs.py` describe their listings to `paging.py`, which explains how a listing is cut into pages.
`public_fields.py` declares what the client sees of each row.
"""
