"""tau-bench customer service: tools over a database, and a simulated customer."""
