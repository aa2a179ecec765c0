"""Stored runs: making, finding, saving as fixtures, purging and erasing."""
