"""Other tools' transcripts as traces, with one reader for each format."""
