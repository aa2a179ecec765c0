"""A diff as text, Markdown or JSON."""
