"""`contains`: a text holds a substring, or a list an item."""

from collections.abc import Iterator
from typing import Self

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.check import AtPath, Violation, nothing_at
from goldentool.compare.evidence import Evidence
from goldentool.compare.near_misses import in_another_type
from goldentool.compare.pattern_doubts import pattern_in
from goldentool.compare.scope import DoubtScope
from goldentool.core.doubts import Doubt
from goldentool.core.record import Text, Texts
from goldentool.core.values import Json, as_text, brief, equal, nodes, texts_in
from goldentool.store.yaml.writing import flow

_STRAIGHT_QUOTES = str.maketrans("‘’“”\xa0", "''\"\" ")


class _BareList(list[str]):
    """Texts for which the file says neither `all` nor `any`."""


class Contains(AtPath, frozen=True):
    shorthand = Text | Texts

    text: Text | None = None
    value: Json = UNSET
    all: Texts | None = None
    any: Texts | None = None
    ignore_case: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.one_of_keys("text", "value", "all", "any")

    @classmethod
    def from_shorthand(cls, written: str | list[str]) -> Self:
        return cls(all=[written] if isinstance(written, str) else _BareList(written))

    def violations(self, evidence: Evidence) -> list[Violation]:
        needles: list[Json] = self.all or self.any or [self.text or self.value]
        expected = needles[0] if len(needles) == 1 else needles
        found = evidence.at(self.path)
        if not found:
            return nothing_at(self.path, expected)
        missing = [n for n in needles if not any(_holds(value, n, self) for _, value in found)]
        if not missing or (self.any and len(missing) < len(needles)):
            return []
        listed = ", ".join(map(brief, missing))
        message = f"contains none of {brief(missing)}" if self.any else f"lacks {listed}"
        path, actual = found[0] if len(found) == 1 else (self.path, [value for _, value in found])
        return [Violation(path, message, expected, actual)]

    def doubts(self, scope: DoubtScope) -> Iterator[Doubt]:
        yield from super().doubts(scope)
        if not scope.inverted:
            return
        if isinstance(self.all, _BareList) and len(self.all) > 1:
            either = scope.spelling(replace(self, all=None, any=list(self.all)))
            yield Doubt("fails only if all of them are there (if that is right, write all:)", either)
        values = self.values_in(scope)
        items = (item for value in values if isinstance(value, list) for item in value)
        for item in in_another_type(self.value, items) if self.value is not UNSET else ():
            yield Doubt("looks for an item of another type", scope.spelling(replace(self, value=item)))
        found = list(nodes(values))
        text = "\n".join(node for _, node in found if isinstance(node, str))
        keys = {location[-1] for location, node in found[1:] if node}
        for needle in self.all or self.any or filter(None, [self.text]):
            if pattern := pattern_in(needle):
                at = pattern if self.path == "$" else {"path": self.path, "pattern": pattern}
                yield Doubt("looks for those very characters", f"not: {{matches: {flow(at)}}}")
            elif _holds(text, needle, self):
                continue
            elif needle.islower() and needle.capitalize() in text:
                meant = scope.spelling(replace(self, ignore_case=True))
                yield Doubt(f"passes over {brief(needle.capitalize())}", meant)
            elif not text.isascii() and _holds(text.translate(_STRAIGHT_QUOTES), needle, self):
                yield Doubt(
                    f"passes over {brief(needle)} with a curly quote or a no-break space; list that too"
                )
            elif needle in keys:
                yield Doubt("does not look in keys", f"forbidden_fields: {flow([needle])}")

    def implies(self, other: Self) -> bool:
        if self.path != other.path or self.ignore_case > other.ignore_case:
            return False
        if self.value is not UNSET or other.value is not UNSET:
            return equal(self.value, other.value)
        fold = str.casefold if other.ignore_case else str
        has, wants = ([fold(text) for text in c.all or c.any or [c.text or ""]] for c in (self, other))

        def suffices(texts: list[str]) -> bool:
            return (any if other.any else all)(any(wanted in text for text in texts) for wanted in wants)

        return all(suffices([text]) for text in has) if self.any else suffices(has)


def _holds(value: Json, needle: Json, settings: Contains) -> bool:
    if isinstance(value, list) and settings.value is not UNSET:
        return any(equal(item, needle) for item in value)
    fold = str.casefold if settings.ignore_case else str
    if isinstance(value, str):
        return fold(as_text(needle)) in fold(value)
    return any(fold(as_text(needle)) in fold(text) for text in texts_in(value))
