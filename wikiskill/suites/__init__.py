"""Public benchmarks: each one's loader, with its own environment if it has one."""
