"""What a change does to the expectations, and why. Nothing here runs a target or opens the vault."""
