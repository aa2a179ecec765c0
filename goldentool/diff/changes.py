"""The result of a diff."""

from typing import Literal, TypeAlias

from msgspec import UNSET, Struct, field

from goldentool.core.values import Json

Area: TypeAlias = Literal["output", "input", "tools", "settings", "documents", "recording", "vault", "file"]
# An `affected` fixture is untouched itself, under rules or a contract that changed.
Action: TypeAlias = Literal["changed", "deleted", "erased", "renamed", "affected", "added"]


class FieldChange(Struct, frozen=True, omit_defaults=True):
    """A side that lacks the place is UNSET. `note` stands in where there is no value to show."""

    area: Area = field(name="in")
    path: str
    old: Json = UNSET
    new: Json = UNSET
    note: str | None = None


class Weakening(Struct, frozen=True):
    kind: str
    path: str
    message: str


class Reason(Struct, frozen=True):
    rationale: str
    author: str
    time: str


class SubjectChange(Struct, frozen=True, kw_only=True):
    """`problem` says why a side could not be read; what else is listed may then be incomplete."""

    subject: str
    kind: str
    action: Action
    file: str
    renamed_from: str | None = None
    weakened: list[Weakening] = []
    differences: list[FieldChange] = []
    drift: list[str] = []
    drift_resolved: list[str] = []
    reasons: list[Reason] = []
    unexplained: bool = False
    problem: str | None = None


class Diff(Struct, frozen=True):
    base: str
    head: str
    changes: list[SubjectChange]

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(change.problem for change in self.changes if change.problem))


def action_between(existed: object, exists: object) -> Action:
    return "added" if not existed else "changed" if exists else "deleted"
