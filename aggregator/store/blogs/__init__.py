"""Adding, editing and removing blogs."""
