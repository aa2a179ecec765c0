"""What a compare rule is given, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from goldentool.core.values import Json


@dataclass(frozen=True, slots=True)
class Pair:
    """An approved value, this run's value, and the rule's option.

    `grounds` gives what the run could have taken a fact from: a list of its input and its tool results.
    """

    approved: Json
    actual: Json
    option: Json = None
    grounds: Callable[[], list[Json]] = list


class Difference(NamedTuple):
    message: str
    figures: dict[str, Json] | None = None
