"""The audit rule, for the hooks and `verify`. Nothing here runs code from the tree that it judges."""
