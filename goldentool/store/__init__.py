"""Files: the tracked suite, the runs kept on this machine, and what users import."""
