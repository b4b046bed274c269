"""The seeded, simulated worlds of the SKILL.state paper."""
