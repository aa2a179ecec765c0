"""A reason to think that something in a file does not do what its author meant."""

from collections.abc import Iterable
from typing import NamedTuple

from goldentool.core.plain import some_of


class Doubt(NamedTuple):
    """`meant` is the likely spelling. What `is_certain` to be a mistake is refused when it is written."""

    cause: str
    meant: str = ""
    is_certain: bool = False


class Misgiving(NamedTuple):
    """A doubt in full words. `place` is a fixture's label or a file's path."""

    place: str
    text: str
    is_certain: bool = False

    @classmethod
    def of(cls, place: str, about: str, doubt: Doubt) -> "Misgiving":
        text = f"{about} {doubt.cause}".lstrip() + (f"; did you mean {doubt.meant}?" if doubt.meant else "")
        return cls(place, text, doubt.is_certain)


def told_once(misgivings: Iterable[Misgiving]) -> list[str]:
    """One line for each doubt, with the places that share it."""
    places: dict[str, set[str]] = {}
    for place, text, _ in misgivings:
        places.setdefault(text, set()).add(place)
    in_order = sorted(places, key=lambda text: min(places[text]))
    return [f"{some_of(sorted(places[text]), 3)}: {text}" for text in in_order]
