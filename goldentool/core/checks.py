"""Checks, as they are written in a file."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal, TypeAlias, get_args

from msgspec import field

from goldentool.core.choices import Keyed, TechniqueEntry, keyed
from goldentool.core.plugins import Plugin
from goldentool.core.record import Positive, Record, Text
from goldentool.core.registry import CHECKS, Technique
from goldentool.core.values import Json, brief

Severity: TypeAlias = Literal["critical", "major", "minor"]
SEVERITIES = get_args(Severity)  # the gravest first


class AssertionKeys(Keyed, frozen=True):
    kinds = {"not_": None}
    not_: "Assertion | None" = field(default=None, name="not")


class CheckKeys(AssertionKeys, frozen=True):
    name: Text | None = None
    severity: Severity = "major"
    turn: Positive | Literal["last"] | None = None


class Assertion(TechniqueEntry[AssertionKeys]):
    """One technique with its options, and whether its verdict is inverted."""

    registry = CHECKS
    keys = AssertionKeys

    def __init__(self, value: Json) -> None:
        super().__init__(value)
        inner = self.written.not_
        self.check: Technique = inner.check if inner else self.written.chosen()
        self.inverted: bool = not inner.inverted if inner else False

    @classmethod
    def type_for(cls, kinds: Mapping[str, type[Technique]]) -> Any:
        return keyed(cls.keys, kinds)

    def describe(self, width: int = 80, inverted: bool | None = None) -> str:
        """The technique, and its options as they were written."""
        negation = "not " if (self.inverted if inverted is None else inverted) else ""
        if self.written.not_:
            return negation + self.written.not_.describe(width, False)
        name = self.check.technique
        options = self.check.spelt() if isinstance(self.check, Plugin) else getattr(self.written, name)
        return f"{negation}{name} {brief(options.plain() if isinstance(options, Record) else options, width)}"


class CheckEntry(Assertion):
    """An item of `checks`."""

    keys = CheckKeys
    written: CheckKeys

    def __init__(self, value: Json) -> None:
        super().__init__(value)
        self.name, self.severity, self.turn = self.written.name, self.written.severity, self.written.turn

    def describe(self, width: int = 80, inverted: bool | None = None) -> str:
        where = " in the last turn" if self.turn == "last" else f" in turn {self.turn}" if self.turn else ""
        return super().describe(width, inverted) + where

    @cached_property
    def requirement(self) -> str:
        return self.name or self.describe()
