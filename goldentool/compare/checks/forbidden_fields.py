"""`forbidden_fields`: no such key in the output, or in a tool call's arguments or result."""

from fnmatch import fnmatchcase
from typing import Self

from goldentool.compare.check import Check, Violation
from goldentool.compare.evidence import Evidence
from goldentool.core.findings import Place
from goldentool.core.paths import format_path, require_path
from goldentool.core.record import Texts
from goldentool.core.values import Json, Location, json_or_text, nodes


class ForbiddenFields(Check, frozen=True):
    needs_output = False

    names: Texts

    def __post_init__(self) -> None:
        for name in self.names:
            if name.startswith("$"):
                require_path(name)

    def violations(self, evidence: Evidence) -> list[Violation]:
        paths = [name for name in self.names if name.startswith("$")]
        globs = [name.lower() for name in self.names if name not in paths]
        # The value is left out: it is the very thing that should not be seen.
        found = [Violation(at, "this field is forbidden") for path in paths for at, _ in evidence.at(path)]
        outcome = evidence.outcome
        roots: list[tuple[Place, Json, Location, str | None]] = [("output", outcome.output, (), None)]
        for index, call in enumerate(outcome.known_tools() if globs else []):
            roots += [("tools", getattr(call, part), (index, part), call.name) for part in ("args", "result")]
        for place, value, root, tool in roots:
            for location, _ in nodes(json_or_text(value) if isinstance(value, str) else value):
                key = location[-1] if location else None
                if isinstance(key, str) and any(fnmatchcase(key.lower(), glob) for glob in globs):
                    path = format_path(root + location)
                    found.append(Violation(path, f"the field {key} is forbidden", place=place, tool=tool))
        return found

    def implies(self, other: Self) -> bool:
        return set(self.names) >= set(other.names)
