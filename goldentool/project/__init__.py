"""A repository as a whole: setting it up, looking through it, and the demo."""
