"""`contains`: a text holds a substring, or a list an item."""

from typing import Self

from msgspec import UNSET

from goldentool.compare.check import AtPath, Violation, nothing_at
from goldentool.compare.evidence import Evidence
from goldentool.core.record import Text, Texts
from goldentool.core.values import Json, as_text, brief, equal, texts_in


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
        return cls(all=[written] if isinstance(written, str) else written)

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
    return any(fold(as_text(needle)) in fold(text) for text in texts_in(value))
