"""Collects fixtures as pytest tests."""
