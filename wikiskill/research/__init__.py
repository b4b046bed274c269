"""Benchmarks of the state runtime, and comparisons of strategies."""
