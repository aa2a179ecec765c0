"""Which parts of a subject differ between two snapshots."""

from msgspec import UNSET

from goldentool.core.audit import Edit, edits
from goldentool.core.digest import of_bytes, of_value
from goldentool.core.layout import Subject
from goldentool.core.paths import format_path
from goldentool.core.values import Json, equal


def identity(content: dict[str, Json]) -> str:
    """The same for equal `parts`, which is how a rename is recognised."""
    return of_value({name: of_bytes(v) if isinstance(v, bytes) else v for name, v in content.items()})


def label(edit: Edit) -> str:
    """A place in the expected output is rooted there, as in findings; any other is named by its keys."""
    if edit.location[:2] == ("expect", "output"):
        return format_path(edit.location[2:])
    return edit.path.removeprefix("$").removeprefix(".")


def differences(
    subject: Subject, old: dict[str, Json], new: dict[str, Json]
) -> list[tuple[str, Edit | None]]:
    """Each changed place, with its values where it is a part of the fixture or of a parsed file."""
    found: list[tuple[str, Edit | None]] = []
    for name in sorted(old.keys() | new.keys()):
        before, after = old.get(name, UNSET), new.get(name, UNSET)
        if not name and isinstance(old.get("", {}), dict) and isinstance(new.get("", {}), dict):
            found += [(label(edit), edit) for edit in edits(old.get("", {}), new.get("", {}))]
        elif not equal(before, after):
            found.append((name or subject.name, None))
    return found
