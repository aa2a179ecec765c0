"""Golden fixtures for LLM features and agents."""
