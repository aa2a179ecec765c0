"""A run in five steps: select, expand, execute, evaluate, save."""
