"""The public functions, and the opening of a workspace that they share."""
