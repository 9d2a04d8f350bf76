"""Lists what waits for an admin, carries out their decisions, and previews or explains the effects."""
