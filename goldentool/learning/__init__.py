"""From approved draws to the strictest rules that they all pass. docs/learning.md has the method."""
