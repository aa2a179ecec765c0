"""YAML 1.2, held to JSON's data model."""
