"""From a tracer's spans to runs, whichever tracer kept them and whichever convention they follow."""
