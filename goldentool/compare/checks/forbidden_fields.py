"""`forbidden_fields`: no such key in the output, or in a tool call's arguments or result."""

import re
from collections.abc import Iterator
from fnmatch import filter as glob_filter
from fnmatch import fnmatchcase
from typing import Self

from goldentool.compare.check import Check, Violation, path_doubts
from goldentool.compare.evidence import Evidence
from goldentool.compare.near_misses import finds, meant_key
from goldentool.compare.scope import DoubtScope
from goldentool.core.doubts import Doubt
from goldentool.core.findings import Place
from goldentool.core.paths import format_path, require_path
from goldentool.core.record import Texts
from goldentool.core.values import Json, Location, json_or_text, nodes
from goldentool.store.yaml.writing import flow

_STEPS = re.compile(r"(?:\[[\d*]*\])*[./](?!\])")
_QUOTED_KEY = re.compile(r"""["']([\w.-]{1,80})["']\s*:""")


class ForbiddenFields(Check, frozen=True):
    needs_output = False

    doubts_values = True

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
        nested = [steps for glob in globs if len(steps := _steps(glob)) > 1]
        outcome = evidence.outcome
        roots: list[tuple[Place, Json, Location, str | None]] = [("output", outcome.output, (), None)]
        for index, call in enumerate(outcome.known_tools() if globs else []):
            roots += [("tools", getattr(call, part), (index, part), call.name) for part in ("args", "result")]
        for place, value, root, tool in roots:
            for location, _ in nodes(json_or_text(value) if isinstance(value, str) else value):
                key = location[-1] if location else None
                if isinstance(key, str) and (
                    any(fnmatchcase(key.lower(), g) for g in globs) or _ends_with(location, nested)
                ):
                    path = format_path(root + location)
                    found.append(Violation(path, f"the field {key} is forbidden", place=place, tool=tool))
        return found

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        parts = [part for call in scope.calls for part in (call.args, call.result)]
        values = [json_or_text(v) if isinstance(v, str) else v for v in (*scope.outputs, *parts)]
        found = [(location[-1:], node) for value in values for location, node in nodes(value)]
        keys = {key for last, _ in found for key in last if isinstance(key, str)}
        lowered = {key.lower() for key in keys}
        in_texts = _QUOTED_KEY.findall("\n".join(text for _, text in found if isinstance(text, str)).lower())

        def instead(name: str, *meant: str) -> str:
            names = [new for old in self.names for new in (meant if old == name else [old])]
            return scope.spelling(ForbiddenFields(names))

        for name in self.names:
            if name.startswith("$"):
                for doubt in path_doubts(name, scope):
                    yield doubt._replace(meant=doubt.meant and instead(name, doubt.meant))
                if not finds(name, scope.outputs) and finds(name, values[len(scope.outputs) :]):
                    yield Doubt(f"looks for {name} in the output only, and a tool call has it")
            elif glob_filter(lowered, name.lower()):
                continue
            elif len(listed := re.split(r"\s*[,|]\s*", name)) > 1:
                yield Doubt(f"takes {name!r} for one name", instead(name, *filter(None, listed)))
            elif re.search(r"^\^|\$$|^\.\*|\.\*$", name):
                glob = name.strip("^$").replace(".*", "*")
                yield Doubt(f"takes {name!r} for a name or a glob", instead(name, glob))
            elif _STEPS.search(name) and not any("." in key for key in keys):
                path = "$." + name.lstrip("./").replace("/", ".").replace("[]", "[*]")
                yield Doubt(f"has {name!r}, which is neither a name nor a path", instead(name, path))
            elif meant := meant_key(name.lower(), lowered):
                real = min(key for key in keys if key.lower() == meant)
                yield Doubt(f"does not cover the field {real}", instead(name, name, real))
            elif glob_filter(in_texts, name.lower()):
                meant = f"not: {{contains: {flow(name)}}}"
                yield Doubt(f"cannot see {name}, which stands as a key inside a text", meant)

    def implies(self, other: Self) -> bool:
        return set(self.names) >= set(other.names)


def _steps(name: str) -> list[str]:
    """Of a name such as customer.ssn, which can only mean that field where no key has the dot."""
    steps = _STEPS.split(name)
    return steps if all(steps) else []


def _ends_with(location: Location, names: list[list[str]]) -> bool:
    keys = [step.lower() for step in location if isinstance(step, str)] if names else []
    return any(len(keys) >= len(own) and all(map(fnmatchcase, keys[-len(own) :], own)) for own in names)
