"""Running targets and judging their outcomes."""
