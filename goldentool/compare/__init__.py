"""Holding an outcome against a fixture. Whatever asks a model or starts a process is handed in."""
