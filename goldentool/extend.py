"""All that a plug-in imports. docs/extending.md shows how each is used."""

__all__ = [
    *("Rule", "Pair", "Difference", "Check", "Evidence", "Violation", "Target", "Site", "TargetCall"),
    *("Importer", "Trace", "Outcome", "ToolCall", "NoVerdict", "BadFile", "UNSET"),
]
