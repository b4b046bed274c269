"""GeoQuery: questions about the geography of the United States, answered in SQL."""
