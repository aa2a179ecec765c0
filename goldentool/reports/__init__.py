"""Reports that are made after the runs: from stored results, over time, and from shards."""
