"""Runs that were made elsewhere, read from a file or from standard input."""
