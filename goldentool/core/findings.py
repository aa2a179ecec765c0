"""One broken rule or check."""

from typing import Literal, NamedTuple, TypeAlias

from msgspec import UNSET, Struct, field

from goldentool.core.checks import Severity
from goldentool.core.values import Json

Place: TypeAlias = Literal["output", "input", "tools", "reply", "effects", "fixture"]


class Finding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A `change` differs from what was approved; a `violation` breaks a stated requirement."""

    kind: Literal["change", "violation"]
    technique: str
    place: Place = field(name="in")
    path: str
    severity: Severity
    requirement: str
    expected: Json = UNSET
    actual: Json = UNSET
    message: str
    tool: str | None = None
    figures: dict[str, Json] | None = None

    @property
    def is_unsent(self) -> bool:
        """It is of a request that the seal held back, so the rest of the run was not a real one."""
        return (self.technique, self.kind) == ("network", "violation")

    @property
    def fails(self) -> bool:
        return self.severity != "minor"


class Demand(NamedTuple):
    """What a run is held to: the part of a finding that is known before anything breaks."""

    kind: Literal["change", "violation"]
    technique: str
    place: Place
    requirement: str
    severity: Severity = "major"
    tool: str | None = None

    def broken(
        self, path: str, message: str, expected: Json = UNSET, actual: Json = UNSET, figures: Json = None
    ) -> Finding:
        found = {"expected": expected, "actual": actual, "figures": figures}
        return Finding(path=path, message=message, **found, **self._asdict())
