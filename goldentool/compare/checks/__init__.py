"""The checks, one file each, named for its key."""
