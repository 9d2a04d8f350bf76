"""From an address to a parsed feed. Nothing here touches the database."""
