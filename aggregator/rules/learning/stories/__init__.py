"""Groups posts into stories, by the events that they name and by their links and words."""
