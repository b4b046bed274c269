"""The wiki: pattern pages, the index, the log and every proposal. It never rolls back."""
