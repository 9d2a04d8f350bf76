"""Works out what can be told from the posts of a whole site. Everything here is pure."""
