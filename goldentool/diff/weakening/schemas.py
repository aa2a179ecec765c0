"""JSON Schemas that let through what they did not."""

from collections.abc import Iterator

from msgspec import UNSET

from goldentool.compare.schema_relaxations import relaxations
from goldentool.core.values import Json, brief
from goldentool.diff.changes import Weakening
from goldentool.diff.values import dotted


def loosened_schema(old: Json, new: Json, root: str = "") -> Iterator[Weakening]:
    for edit in relaxations(old, new):
        if edit.location[-1:] == ("required",) and isinstance(edit.old, list):
            kept = edit.new if isinstance(edit.new, list) else []
            message = f"no longer has {brief([name for name in edit.old if name not in kept])}"
        elif edit.new is UNSET:
            message = f"was removed from the schema (was {brief(edit.old)})"
        else:
            was = "absent" if edit.old is UNSET else brief(edit.old)
            message = f"lets through what it did not: {was} → {brief(edit.new)}"
        yield Weakening("schema_loosened", dotted(root, edit) or "schema", message)
