"""One broken rule or check."""

from typing import Literal, TypeAlias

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
    def fails(self) -> bool:
        return self.severity != "minor"
