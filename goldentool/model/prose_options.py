"""The options of the `prose` rule."""

from goldentool.model.record import Record


class ProseOptions(Record, frozen=True):
    may_omit: list[str | int | float] = []
