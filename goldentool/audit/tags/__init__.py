"""Whether a version's signed tags hold, and who may sign them."""
