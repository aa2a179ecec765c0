"""Turning results into text, JSON, Markdown, XML and HTML."""
