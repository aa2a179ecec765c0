"""The kinds of target, one file each, named for its key."""
