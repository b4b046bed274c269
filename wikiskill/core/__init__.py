"""Settings, records, errors and prompts: what every other folder builds on."""
