"""Moving the tests of a promptfoo configuration into a ruleset."""
