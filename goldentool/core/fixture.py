"""A fixture: an input and what is expected of it."""

import datetime
from typing import Annotated

from msgspec import UNSET, Meta

from goldentool.core.checks import CheckEntry
from goldentool.core.names import require_file_name, require_pin
from goldentool.core.origins import Origin
from goldentool.core.outcome import Outcome, Reply, ToolCall, paragraphs_of
from goldentool.core.record import Argv, Count, Record, Text
from goldentool.core.rules import CompareTools, PathRules
from goldentool.core.values import Json

RunId = Annotated[str, Meta(pattern=r"^[0-9A-Za-z][0-9A-Za-z-]*$")]


class PerTurn(Record, frozen=True):
    """How much of a conversation's output and calls belongs to each turn. It asserts nothing."""

    paragraphs: list[Count] = []
    calls: list[Count] = []


class Expect(Record, frozen=True):
    """`or_tools` has other lists of calls that are as right as `tools`."""

    output: Json = UNSET
    failure: Text | None = None
    tools: list[ToolCall] | None = None
    reply: Reply | None = None
    or_tools: list[list[ToolCall]] = []
    per_turn: PerTurn | None = None

    def __post_init__(self) -> None:
        if self.output is not UNSET and self.failure:
            raise ValueError("expect holds an output or a failure, not both")
        if self.or_tools and self.tools is None:
            raise ValueError("or_tools has alternatives to tools, so expect needs tools too")

    @property
    def ways(self) -> list[list[ToolCall]]:
        return [self.tools or [], *self.or_tools]


class KnownFailure(Record, frozen=True):
    """With `crash`, the target may also crash in that way, or with * in any."""

    reason: Text
    until: datetime.date
    crash: Text | None = None

    def excuses(self, crash: str | None) -> bool:
        return crash is not None and self.crash in (crash, "*")


class Dataset(Record, frozen=True):
    """Either `pin: NAME@VERSION` with its digest or, in a template, the data itself."""

    pin: str | None = None
    digest: str | None = None
    inline: Json = UNSET

    def __post_init__(self) -> None:
        self.one_of_keys("pin", "inline")
        if self.pin is not None:
            require_pin(self.pin)
            if not self.digest:
                raise ValueError(f"{self.pin} needs its digest; `goldentool edit --dataset` writes both")


class Source(Record, frozen=True):
    """Where a fixture came from. `vault` maps each erasable part to its salted digest."""

    run: RunId | None = None
    derives_from: list[RunId] = []
    vault: dict[str, Annotated[str, Meta(pattern=r"^salted-sha256:[0-9a-f]{64}$")]] = {}
    template: str | None = None

    @property
    def lineage(self) -> tuple[str, ...]:
        """The runs whose erasure erases the fixture."""
        return (self.run, *self.derives_from) if self.run else ()


class Defaults(PathRules, frozen=True):
    """What a ruleset sets for all of its fixtures, and a fixture for itself."""

    compare_tools: CompareTools | None = None
    checks: list[CheckEntry] = []
    min_pass_rate: Annotated[float, Meta(gt=0, le=1)] | None = None
    setup: Argv | None = None
    teardown: Argv | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        names = [check.name for check in self.checks if check.name]
        if len(set(names)) != len(names):
            raise ValueError(f"two checks are named {max(names, key=names.count)!r}")


class FixtureFile(Defaults, frozen=True):
    description: str | None = None
    tags: list[Text] = []
    input: Json = UNSET
    documents: list[str] = []
    datasets: dict[str, Dataset] = {}
    expect: Expect | None = None
    known_failure: KnownFailure | None = None
    source: Source | None = None
    drift: list[str] = []
    origin: Origin | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.input is UNSET and not self.sealed:
            raise ValueError("a fixture needs an input")
        for name in self.documents:
            require_file_name(name)

    @property
    def expected(self) -> Expect:
        return self.expect or Expect()

    @property
    def has_own_rules(self) -> bool:
        return bool(self.checks or self.ignore or self.compare or self.compare_tools)

    @property
    def vault(self) -> dict[str, str]:
        return self.source.vault if self.source else {}

    @property
    def lineage(self) -> tuple[str, ...]:
        return self.source.lineage if self.source else ()

    @property
    def sealed(self) -> bool:
        return self.source is not None and SEALED in self.source.vault


# The parts of a fixture that can be in the vault, besides "documents/NAME".
SEALED = "sealed"
RECORDING = "recording"

KEY_ORDER = (
    *("description", "tags", "input", "documents", "datasets", "expect", "origin", "ignore", "compare"),
    *("compare_tools", "checks", "min_pass_rate", "known_failure", "setup", "teardown", "source", "drift"),
)


def expectation_of(outcome: Outcome, empty_tools: bool = True) -> dict[str, Json]:
    """The `expect` that this outcome would meet. Without `empty_tools`, no call asserts nothing."""
    expect: dict[str, Json] = {}
    if outcome.failure or outcome.output is not UNSET:
        expect = {"failure": outcome.failure} if outcome.failure else {"output": outcome.output}
    calls = [call for call in outcome.tools or () if not call.is_output]
    if calls or (empty_tools and outcome.tools is not None):
        expect["tools"] = [{"name": call.name, "args": call.args} | call.plain() for call in calls]
    if outcome.reply:
        expect["reply"] = outcome.reply.plain()
    if len(outcome.turns) > 1 and (layout := _per_turn(outcome).plain()):
        expect["per_turn"] = layout
    return expect


def _per_turn(outcome: Outcome) -> PerTurn:
    """Only what could not be told without it."""
    paragraphs = [len(paragraphs_of(turn.said)) for turn in outcome.turns]
    calls = [sum(not call.is_output for call in turn.tools or ()) for turn in outcome.by_turn()]
    is_evident = not isinstance(outcome.output, str) or set(paragraphs) == {1}
    return PerTurn([] if is_evident else paragraphs, calls if any(calls) else [])
