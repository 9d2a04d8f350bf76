"""What waits for an admin's decision, and the daily email that lists it."""
