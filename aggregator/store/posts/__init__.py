"""Writing posts: storing, labelling, hiding and counting clicks."""
