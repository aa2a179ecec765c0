"""`fact`: a value found by pattern, by field or by a model is there, is alone, or is absent."""

from collections.abc import Iterator
from typing import Self

from msgspec import UNSET, field
from msgspec.structs import replace

from goldentool.compare.check import AtPath, Layer, Violation, quoting_hint
from goldentool.compare.evidence import Evidence
from goldentool.compare.near_misses import in_another_type
from goldentool.compare.pattern_doubts import certainly_meant, pattern_doubt
from goldentool.compare.schemas import Schemas
from goldentool.compare.scope import DoubtScope
from goldentool.core.doubts import Doubt
from goldentool.core.patterns import find_all, require_pattern
from goldentool.core.record import Record, Text
from goldentool.core.ruleset import Judge
from goldentool.core.values import Json, as_text, brief, equal, is_number, json_or_text, texts_in


class Extract(Record, frozen=True):
    """A question that a judge's model answers from the text, in the form of `schema`."""

    judge: Text
    question: Text
    schema: dict[str, Json] = field(default_factory=lambda: {"type": "string"})


class FactCheck(AtPath, frozen=True):
    """A value found by pattern, by a model, or else the field at `path` itself."""

    doubts_values = True

    pattern: Text | None = None
    extract: Extract | None = None
    equals: Json = UNSET
    only: bool = False
    absent: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pattern:
            require_pattern(self.pattern)
        if self.pattern and self.extract:
            raise ValueError("a fact is found by pattern or by extract, not by both")
        if self.only and (self.absent or self.equals is UNSET):
            raise ValueError("only needs equals, and does not go with absent")

    @property
    def layer(self) -> Layer:  # type: ignore[override]
        return Layer.MODELS if self.extract else Layer.DETERMINISTIC

    def violations(self, evidence: Evidence) -> list[Violation]:
        values = [value for _, value in evidence.at(self.path)]
        if self.pattern:
            found: list[Json] = [match for text in texts_in(values) for match in find_all(self.pattern, text)]
        elif self.extract:
            asked = self.extract.judge, self.extract.question, self.extract.schema
            found = [item for value in values for item in evidence.world.extract(*asked, as_text(value))]
        else:
            found = [value for value in values if value is not None or self.equals is None]

        def is_it(item: Json) -> bool:
            if self.equals is UNSET:
                return True
            # A pattern finds text, so `equals: 4471` can only mean the text of that number.
            as_number = (self.pattern or self.extract) and is_number(self.equals) and isinstance(item, str)
            return equal(json_or_text(item) if as_number else item, self.equals)

        hits = [item for item in found if is_it(item)]
        others = [item for item in found if not is_it(item)]
        wanted = "a value" if self.equals is UNSET else _listed([self.equals])
        if self.absent and hits:
            message = f"must be absent, found {_listed(hits)}"
        elif not self.absent and not hits:
            hint = next(filter(None, (quoting_hint(self.equals, item) for item in others)), "")
            message = f"expected {wanted}, found {_listed(others) or 'none'}{hint}"
        elif self.only and others:
            message = f"expected only {wanted}, also found {_listed(others)}"
        else:
            return []
        actual = UNSET if not found else found[0] if len(found) == 1 else found
        searched = {"in": values[0]} if len(values) == 1 and (self.pattern or self.extract) else None
        expected = UNSET if self.absent else self.equals
        return [Violation(self.path, message, expected, actual, figures=searched)]

    def expects_a_value(self, inverted: bool) -> bool:
        asks_for_no_field = self == FactCheck(self.path, absent=self.absent)
        return (inverted or self.absent) and not asks_for_no_field

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        yield from super().doubts(scope)
        if self.pattern:
            # With `equals`, a pattern that is found everywhere can still fail.
            if (doubt := pattern_doubt(self.pattern)) and (doubt.meant or self.equals is UNSET):
                yield doubt._replace(meant=doubt.meant and scope.spelling(replace(self, pattern=doubt.meant)))
        elif self == FactCheck(absent=scope.inverted):
            yield Doubt("has no path, pattern or equals, so any output passes")
        elif self.absent != scope.inverted and self.equals is not UNSET and not self.extract:
            values = self.values_in(scope)
            for value in in_another_type(self.equals, values):
                yield Doubt("looks for a value of another type", scope.spelling(replace(self, equals=value)))
            if not isinstance(self.equals, list) and any(isinstance(value, list) for value in values):
                meant = scope.spelling(replace(self, path=f"{self.path}[*]"))
                yield Doubt("compares the whole list, and not its items", meant)

    def as_meant(self) -> Self | None:
        return replace(self, pattern=meant) if (meant := certainly_meant(self.pattern)) else None

    def implies(self, other: Self) -> bool:
        if replace(self, equals=UNSET, only=False) != replace(other, equals=UNSET, only=False):
            return False
        wider = self if self.absent else other
        return (wider.equals is UNSET or equal(self.equals, other.equals)) and self.only >= other.only

    def validate(self, folder: Schemas) -> None:
        if self.extract:
            folder.named("judges", self.extract.judge, Judge)


def _listed(items: list[Json]) -> str:
    shown = (brief(item, 60) for item in items[:10])
    return ", ".join(dict.fromkeys(shown))
