"""Keeping credentials and personal data out of what is stored or sent away."""
