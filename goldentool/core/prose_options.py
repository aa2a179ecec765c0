"""The options of the `prose` rule."""

from goldentool.core.record import Record


class ProseOptions(Record, frozen=True):
    """`keep` names the facts that must be there, in place of all those of the approved text."""

    may_omit: list[str | int | float] = []
    keep: list[str | int | float] | None = None
    may_add: list[str | int | float] | bool = False
    may_negate: bool = False
