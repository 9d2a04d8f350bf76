"""Pure: what can be told from the posts of a whole site."""
