"""When each blog should be polled. Pure: the time and the jitter are passed in."""
