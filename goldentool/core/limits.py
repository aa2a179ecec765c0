"""Fixed bounds on input, far above real use. docs/limits.md lists them."""

FILE_BYTES = 64 * 2**20
DOCUMENT_LINES = 3_000_000
NESTING = 100
ALIAS_EXPANSION = 1_000_000
ZIP_EXPANSION = 200
PATTERN_SECONDS = 2.0
PAIRING_TRIES = 50_000  # for one list, and ten more for each of its items
PROSE_CHARACTERS = 2_000_000
TOOL_SPANS = 5_000  # of one trace
