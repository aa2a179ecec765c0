"""A number, amount, date or identifier, and when two spellings are the same one."""

from collections.abc import Iterable
from typing import NamedTuple

_SHARED_SIGNS = {"$": {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"}, "¥": {"JPY", "CNY"}}


class Fact(NamedTuple):
    """`key` is the same for every spelling, and `text` is a spelling that reads back as this fact."""

    kind: str
    key: str
    text: str
    unit: str | None = None
    # Other ways to read it: 03/04 is 3 April or 4 March, and 2 weeks is 14 days.
    readings: tuple[str, ...] = ()
    # Keys that a text may go on to state without inventing them, such as the day of a date.
    parts: tuple[str, ...] = ()
    # Words such as "twice" and "one" can stand for a number, but are too common to be held to one.
    weak: bool = False


def _compatible(a: str | None, b: str | None) -> bool:
    if a is None or b is None or a == b:
        return True
    return a in _SHARED_SIGNS.get(b, ()) or b in _SHARED_SIGNS.get(a, ())


class FactIndex:
    """Answers `fact in index` in constant time."""

    def __init__(self, facts: Iterable[Fact], *, with_parts: bool = False) -> None:
        self._units: dict[str, set[str | None]] = {}
        self._readings: set[str] = set()
        for fact in facts:
            self._units.setdefault(fact.key, set()).add(fact.unit)
            self._readings.update(fact.readings)
            if with_parts:
                self._readings.update(fact.parts)

    def __contains__(self, fact: Fact) -> bool:
        return (
            any(_compatible(fact.unit, unit) for unit in self._units.get(fact.key, ()))
            or fact.key in self._readings
            or any(
                reading in self._units or (reading.startswith(SPAN) and reading in self._readings)
                for reading in fact.readings
            )
        )


# Starts a reading that is a length of time in a base unit, which two facts may share.
SPAN = "span:"
