"""Making and changing rulesets and fixtures."""
