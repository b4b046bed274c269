"""SKILL.state: long tasks on a compact, validated state instead of a growing transcript."""
