"""What can be read from a text without a model: its facts, negations, refusal and structure."""
