"""Deciding on the changes that a batch found."""
