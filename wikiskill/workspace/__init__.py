"""A workspace on disk: its git repository, its lock, its journal and the records in it."""
