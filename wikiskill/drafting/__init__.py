"""Task files, drafted from what a user already has."""
