"""A skill as a value, its rules and its edits."""
