"""What a compare rule is, what it is given, and what it answers."""

from collections.abc import Callable, Iterable
from typing import ClassVar, Literal, NamedTuple

from msgspec import UNSET

from goldentool.compare.evidence import World
from goldentool.compare.scope import DoubtScope
from goldentool.core.doubts import Doubt
from goldentool.core.registry import Technique
from goldentool.core.values import Json


class Pair(NamedTuple):
    """`grounds` gives what the run could have taken a fact from: its input and its tool results."""

    approved: Json
    actual: Json
    grounds: Callable[[], list[Json]] = list


class Difference(NamedTuple):
    """`expected` is shown in place of the approved value."""

    message: str
    figures: dict[str, Json] | None = None
    expected: Json = UNSET


class Rule(Technique, frozen=True):
    """A way in which a value may differ from the approved one. Its fields are its options.

    It is given the whole value at its path or, with `applies_to`, each value of that type at or below it.
    """

    requirement: ClassVar[str] = "agrees with the approved value"
    applies_to: ClassVar[Literal["string", "number", "array", "leaf"] | None] = None
    judges_equal_values: ClassVar[bool] = False
    # Values of other types pass, and so does a list of another length.
    shape_only: ClassVar[bool] = False
    # Its `doubts` look at what the values say, and not only at their keys and types.
    doubts_values: ClassVar[bool] = False

    def differences(self, pair: Pair) -> Iterable[Difference]:
        """Empty where the actual value is acceptable. Raises NoVerdict if it cannot tell."""
        raise NotImplementedError("a rule needs the method differences")

    def meets(self, other: "Rule", approved: Json) -> bool:
        """Whether all that passes this rule passes `other`. If not, going from `other` to it weakens."""
        return self == other

    def forgone(self, pair: Pair) -> list[str]:
        """What it would no longer ask of a run, if the actual text were approved in place of the other."""
        return []

    def doubts(self, scope: DoubtScope) -> Iterable[Doubt]:
        """Why it may pass without doing its job. The hooks ask, so it runs nothing and asks no model."""
        return ()

    def doubts_alone(self, approved: str, ruleset: str) -> Iterable[Doubt]:
        """Where nothing else guards this text. It is asked only as a file is written, so it may be slow."""
        return ()


class ModelRule(Rule, frozen=True):
    """One that asks a model, and so only once nothing else has failed. The lowest `cost` goes first."""

    applies_to = "string"
    cost: ClassVar[int]

    def ask(self, pair: Pair, path: str, world: World) -> Difference | None:
        raise NotImplementedError
