"""Processes, the sandbox, the terminal and an attempt's folder."""
