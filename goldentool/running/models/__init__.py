"""Model calls: replayed or live, the target's or goldentool's own, all through one client."""
