"""Everything that goes round the ORM, or that differs between SQLite and PostgreSQL."""
