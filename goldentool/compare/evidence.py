"""What a check is given, and what it answers."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from msgspec import UNSET

from goldentool.compare.contracts import Schema
from goldentool.core.checks import Extract, PythonCheck
from goldentool.core.effects import Effect
from goldentool.core.findings import Place
from goldentool.core.outcome import Outcome
from goldentool.core.paths import find, format_path
from goldentool.core.values import Json


class Violation(NamedTuple):
    """`advisory` ones are shown, and do not count against the check."""

    path: str
    message: str
    expected: Json = UNSET
    actual: Json = UNSET
    place: Place | None = None
    tool: str | None = None
    figures: dict[str, Json] | None = None
    advisory: bool = False


class Observation(NamedTuple):
    value: Json
    rows: int | None = None


class Critique(NamedTuple):
    risk: str
    reasons: list[str]
    model: str
    owner: str
    version: int


class World(Protocol):
    """All that a check needs from outside. Each raises NoVerdict if it cannot answer."""

    def schema(self, source: str | dict[str, Json]) -> Schema: ...
    def call_python(self, check: PythonCheck, evidence: "Evidence") -> Json: ...
    def observed_before(self, effect: Effect) -> Observation: ...
    def observe(self, effect: Effect, evidence: "Evidence") -> Observation: ...
    def extract(self, extract: Extract, text: str) -> list[Json]: ...
    def critique(self, name: str, evidence: "Evidence") -> Critique: ...


@dataclass(frozen=True, slots=True)
class Evidence:
    input: Json
    outcome: Outcome
    world: World
    error_pattern: str | None = None

    def at(self, path: str) -> list[tuple[str, Json]]:
        """The nodes of the output at a path, each with its own path."""
        if self.outcome.output is UNSET:
            return []
        return [(format_path(location), value) for location, value in find(path, self.outcome.output)]

    def plain(self) -> dict[str, Json]:
        """The run as {input, output or failure, tools}."""
        tools = [call.plain() | {"args": call.args} for call in self.outcome.tools or []]
        ending = (
            {"failure": self.outcome.failure} if self.outcome.failure else {"output": self.outcome.output}
        )
        return {k: v for k, v in {"input": self.input, **ending, "tools": tools}.items() if v is not UNSET}


def nothing_at(path: str, expected: Json = UNSET) -> list[Violation]:
    return [Violation(path, f"the output has nothing at {path}", expected)]
