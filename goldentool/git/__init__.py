"""Reading and writing git repositories."""
