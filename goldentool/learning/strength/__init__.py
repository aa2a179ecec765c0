"""How much a suite would notice: approved runs are damaged, and judged by the usual steps."""
