"""From a user's file to three frozen splits."""
