"""The history of a blueprint, in SQLite."""
