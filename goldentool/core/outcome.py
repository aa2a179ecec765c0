"""What one execution of a target produced."""

from msgspec import UNSET, Struct, UnsetType

from goldentool.core.record import Count, Record, Text
from goldentool.core.values import Json


class ToolCall(Record, frozen=True):
    """One call to a tool. `error` marks a call that failed."""

    name: Text
    args: Json = {}
    result: Json = UNSET
    error: Json = None


class Reply(Record, frozen=True):
    """The structure of a model's reply. In an expectation, a key that is left out asserts nothing."""

    finish_reason: str | UnsetType | None = UNSET
    refusal: bool | UnsetType = UNSET
    citations: Count | UnsetType = UNSET


class Outcome(Record, frozen=True):
    """An output, a coded failure, or an error. `tools` is None where nobody reported any."""

    output: Json = UNSET
    failure: str | None = None
    error: str | None = None
    tools: list[ToolCall] | None = None
    reply: Reply | None = None


class Trace(Struct, frozen=True):
    """A run that was made elsewhere and read from a file."""

    line: int
    id: str | None
    input: Json  # UNSET where the line has none
    outcome: Outcome
    has_goal: bool = False  # a shape whose input is a goal or a user's turns, which must not be empty
    models: tuple[str, ...] = ()
    description: str | None = None
    tags: tuple[str, ...] = ()
