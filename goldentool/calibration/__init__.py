"""Measuring an embedding model or a judge on pairs with known verdicts."""
