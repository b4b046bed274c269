"""Headless coding agents: how each one is started, and what its JSON events mean."""
