"""The input formats, one file each, named as `--as` takes it."""
