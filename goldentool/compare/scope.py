"""What a rule or a check may look at to tell whether it can do its job."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from msgspec import UNSET

from goldentool.compare.near_misses import meant_path, meant_tool
from goldentool.compare.schemas import Schemas
from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import ToolCall
from goldentool.core.registry import Technique
from goldentool.core.values import Json, nodes
from goldentool.store.yaml.writing import flow

# These bound what a doubt can cost the commit hook in a large ruleset.
_MOST_FIXTURES = 200
_MOST_RECORDINGS = 5
_DECLARES_A_TOOL = {"parameters", "input_schema", "inputSchema", "parametersJsonSchema"}


class Neighbours:
    """What a ruleset's fixtures show of its target. Nothing is read until it is asked for."""

    def __init__(self, folder: Schemas) -> None:
        self._suite, self._ruleset = folder.suite, folder.ruleset

    @cached_property
    def _fixtures(self) -> list[FixtureFile]:
        subjects, found = self._suite.fixtures_by_name(self._ruleset), []
        for subject in subjects[:: len(subjects) // _MOST_FIXTURES + 1]:
            with suppress(GoldenError):
                found.append(self._suite.fixture(subject))
        return found

    @cached_property
    def outputs(self) -> list[Json]:
        return [output for fixture in self._fixtures if (output := fixture.expected.output) is not UNSET]

    @cached_property
    def calls(self) -> list[ToolCall]:
        return [call for fixture in self._fixtures for way in fixture.expected.ways for call in way]

    @cached_property
    def tools(self) -> frozenset[str]:
        """Those that an approved run calls, and those that a recorded request offers the model."""
        names = {call.name for call in self.calls}
        recordings = self._suite.snapshot.files(f"{layout.folder(self._ruleset)}/recordings")
        for path in recordings[:_MOST_RECORDINGS]:
            with suppress(GoldenError):
                objects = (node for _, node in nodes(self._suite.value(path)) if isinstance(node, dict))
                names |= {str(o["name"]) for o in objects if "name" in o and o.keys() & _DECLARES_A_TOOL}
        return frozenset(names)


class DoubtScope(NamedTuple):
    """`outputs` and `calls` are one fixture's: those that were approved and, in a run, the actual ones.

    A rule's `outputs` are the approved values at its path. `inverted` says that a check stands under `not`.
    """

    folder: Schemas
    neighbours: Neighbours
    outputs: Sequence[Json] = ()
    calls: Sequence[ToolCall] = ()
    inverted: bool = False

    def meant_path(self, path: str) -> str | None:
        """What one output lacks may be a real field of another's."""
        return meant_path(path, self.outputs) and meant_path(path, [*self.outputs, *self.neighbours.outputs])

    def meant_tool(self, name: str) -> str | None:
        own = {call.name for call in self.calls}
        return None if name in own else meant_tool(name, self.neighbours.tools | own)

    def spelling(self, meant: Technique) -> str:
        """As it would stand in the file, in the place of the one that is doubted."""
        written = f"{meant.technique}: {flow(meant.spelt())}"
        return f"not: {{{written}}}" if self.inverted else written
