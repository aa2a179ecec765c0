"""Versions: request, activate, freeze, and adopt."""
