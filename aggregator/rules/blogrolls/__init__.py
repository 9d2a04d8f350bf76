"""Lists of blogs, read and written. Pure."""
