"""Compare rules, as they are written in a file."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta

from goldentool.core.choices import Keyed, TechniqueEntry, keyed
from goldentool.core.paths import require_path
from goldentool.core.patterns import require_pattern
from goldentool.core.record import Record, Text
from goldentool.core.registry import RULES, Technique
from goldentool.core.values import Json


class RuleKeys(Keyed, frozen=True):
    """A rule with its options."""


class RuleList(TechniqueEntry[str | RuleKeys | list[str | RuleKeys]]):
    """The rules of one path. One that needs no option may be a bare word."""

    registry = RULES

    def __init__(self, value: Json) -> None:
        super().__init__(value)
        self.rules = tuple(
            RULES.built_in(item, Technique)() if isinstance(item, str) else item.chosen()
            for item in (self.written if isinstance(self.written, list) else [self.written])
        )

    @classmethod
    def type_for(cls, kinds: Mapping[str, type[Technique]]) -> Any:
        one = keyed(RuleKeys, {name: kind for name, kind in kinds.items() if kind.__struct_fields__})
        if words := [n for n, k in kinds.items() if len(k.__struct_defaults__) == len(k.__struct_fields__)]:
            one = Literal[*words] | one
        return one | Annotated[list[one], Meta(min_length=1)]  # type: ignore[valid-type]


class PathRules(Record, frozen=True):
    """Which paths are not compared, and how the others are."""

    ignore: list[str] = []
    compare: dict[str, RuleList] = {}

    def __post_init__(self) -> None:
        for path in (*self.ignore, *self.compare):
            require_path(path)


class CompareTools(PathRules, frozen=True):
    """How tool calls are held against `expect.tools`. Paths are rooted at the list of calls."""

    order: Literal["any", "exact"] | None = None
    free: list[str] = []
    free_methods: list[Text] = []
    may_look_up: bool | None = None
    error_pattern: Text | None = None
    common_errors: bool | None = None
    null_is_absent: bool | None = None
    may_add: list[str] = []

    def __post_init__(self) -> None:
        super().__post_init__()
        for path in self.may_add:
            require_path(path)
        if self.error_pattern:
            require_pattern(self.error_pattern)
