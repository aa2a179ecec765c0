"""Whether an expectation was recorded from a run, or decided by a person."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, TypeAlias

from goldentool.core.values import Json, equal

Origin: TypeAlias = Literal["decided", "recorded"]

UNMARKED = "unmarked"


def expecting(fixture: dict[str, Json], expect: Json, origin: Origin) -> dict[str, Json]:
    """The fixture with this expectation. One that was never marked stays so, and changes in no other line."""
    old = fixture.get("expect")
    is_marked = not old or "origin" in fixture
    return fixture | {"expect": expect} | ({"origin": origin} if is_marked and not equal(old, expect) else {})


def counted_apart(origins: Iterable[Origin | None]) -> dict[str, int]:
    """Empty where none is marked."""
    counts = Counter(origin or UNMARKED for origin in origins)
    return {} if counts.keys() <= {UNMARKED} else dict(sorted(counts.items()))
