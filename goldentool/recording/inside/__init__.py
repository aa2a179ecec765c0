"""What runs inside a sealed target. This folder goes on its PYTHONPATH, and imports nothing of goldentool."""
