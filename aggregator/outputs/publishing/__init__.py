"""Posts as feeds, and as a folder of pages."""
