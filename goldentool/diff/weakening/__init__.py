"""Where a change lets through what failed before. What cannot be shown to be as strict counts."""
