"""A batch's report: in each format, from stored results, beside another batch, and joined from shards."""
