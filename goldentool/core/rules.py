"""Compare rules, as they are written in a file."""

import re
from typing import Annotated, Literal, NamedTuple, TypeAlias

from msgspec import Meta

from goldentool.core.paths import require_path
from goldentool.core.patterns import require_pattern
from goldentool.core.prose_options import ProseOptions
from goldentool.core.record import Record, Text
from goldentool.core.values import Json

_PERCENT = re.compile(r"[0-9]+(\.[0-9]+)? ?%")


class RuleWithOption(Record, frozen=True):
    within: Annotated[float, Meta(ge=0)] | str | None = None
    one_of: Annotated[list[Json], Meta(min_length=1)] | None = None
    prose: ProseOptions | None = None
    similar: Text | None = None
    judge: Text | None = None

    def __post_init__(self) -> None:
        self.one_of_keys(*self.__struct_fields__)
        if isinstance(self.within, str) and not _PERCENT.fullmatch(self.within):
            raise ValueError(f"within takes a number or a percentage such as 2%, not {self.within!r}")


OneRule: TypeAlias = Literal["exact", "normalized", "unordered", "shape", "prose"] | RuleWithOption
Rules: TypeAlias = OneRule | Annotated[list[OneRule], Meta(min_length=1)]


class Rule(NamedTuple):
    technique: str
    option: Json = None


def unpack(rules: Rules) -> tuple[Rule, ...]:
    if isinstance(rules, list):
        return tuple(rule for item in rules for rule in unpack(item))
    if isinstance(rules, str):
        return (Rule(rules),)
    technique = rules.one_of_keys(*rules.__struct_fields__)
    return (Rule(technique, getattr(rules, technique)),)


class PathRules(Record, frozen=True):
    """Which paths are not compared, and how the others are."""

    ignore: list[str] = []
    compare: dict[str, Rules] = {}

    def __post_init__(self) -> None:
        for path in (*self.ignore, *self.compare):
            require_path(path)


class CompareTools(PathRules, frozen=True):
    """How tool calls are held against `expect.tools`. Paths are rooted at the list of calls."""

    order: Literal["any", "exact"] | None = None
    free: list[str] = []
    error_pattern: Text | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.error_pattern:
            require_pattern(self.error_pattern)
