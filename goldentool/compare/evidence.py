"""What a check is given: the run, and the ways to all that lies outside it."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from msgspec import UNSET

from goldentool.compare.schemas import Schemas
from goldentool.core.outcome import Outcome
from goldentool.core.paths import find, format_path
from goldentool.core.ruleset import Critic, Embedding
from goldentool.core.spending import Meter
from goldentool.core.values import Json


class Ruling(NamedTuple):
    passed: bool
    reason: str
    model: str


class Critique(NamedTuple):
    risk: str
    reasons: list[str]
    critic: Critic


class World(Protocol):
    """Each method raises NoVerdict if it cannot answer. What goes to a model is redacted and recorded."""

    folder: Schemas
    input: Json
    root: str
    seconds: float

    def run_command(self, argv: list[str], env: dict[str, str]) -> tuple[int, bytes]: ...
    def call_python(self, function: str, value: Json, keywords: dict[str, Json]) -> Json: ...
    def similarity(self, embedding: Embedding, a: str, b: str) -> float: ...
    def judge(self, name: str, approved: str, actual: str, path: str) -> Ruling: ...
    def grade(self, judge: str, rubric: str, text: str, input: Json) -> tuple[Ruling, float]: ...
    def extract(self, judge: str, question: str, schema: dict[str, Json], text: str) -> list[Json]: ...
    def critique(self, name: str, run: dict[str, Json]) -> Critique: ...


class Evidence(NamedTuple):
    """`expected` is the approved output. `before` has what checks saw before the run, by their id()."""

    input: Json
    outcome: Outcome
    world: World
    expected: Json = UNSET
    error_pattern: str | None = None
    before: Mapping[int, Json] = {}
    common_errors: bool | None = None
    meter: Callable[[], Meter] | None = None

    def at(self, path: str) -> list[tuple[str, Json]]:
        """The nodes of the output at a path, each with its own path."""
        if self.outcome.output is UNSET:
            return []
        return [(format_path(location), value) for location, value in find(path, self.outcome.output)]

    def plain(self) -> dict[str, Json]:
        """The run as {input, output or failure, tools}."""
        tools = [call.plain() | {"args": call.args} for call in self.outcome.tools or []]
        failure = self.outcome.failure
        ending = {"failure": failure} if failure else {"output": self.outcome.output}
        return {k: v for k, v in {"input": self.input, **ending, "tools": tools}.items() if v is not UNSET}
