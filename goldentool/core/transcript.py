"""A conversation turn by turn, with what was approved beside what a run did."""

from typing import Literal, TypeAlias

from msgspec import UNSET, Struct

from goldentool.core.values import Json

# A step that `differs` does so in a way that no rule or check objects to.
Mark: TypeAlias = Literal["same", "differs", "fails"]


class TranscriptStep(Struct, frozen=True, omit_defaults=True):
    """A side that lacks the step is UNSET. A call is {name, args, result, error}, and a failure its code."""

    kind: Literal["call", "reply", "failure"]
    mark: Mark
    approved: Json = UNSET
    actual: Json = UNSET


class TranscriptTurn(Struct, frozen=True, omit_defaults=True):
    """Turns count from 1. One with no `number` comes last, and has the steps whose turn is not known."""

    number: int | None
    steps: list[TranscriptStep]
    user: Json = UNSET


class Transcript(Struct, frozen=True):
    """`parts_at` is the index of the first turn with a step that fails, or else with one that differs."""

    turns: list[TranscriptTurn]
    parts_at: int | None
    has_actual: bool
