"""Model calls, replayed or live: the target's and goldentool's own, all through one client."""
