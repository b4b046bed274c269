"""Eval files of other tools, one reader for each."""
