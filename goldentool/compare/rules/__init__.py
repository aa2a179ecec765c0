"""The compare rules, one file each, named for its key."""
