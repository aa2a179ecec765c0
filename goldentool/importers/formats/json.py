"""Runs in goldentool's own shapes, or in those that --map describes, as JSON Lines or as an array."""

from collections.abc import Iterator
from typing import ClassVar

from goldentool.core.errors import BadFile
from goldentool.core.outcome import Trace
from goldentool.core.values import Json, brief, json_or_text
from goldentool.importers.built_in import BuiltInFormat, Entry, Reading
from goldentool.importers.csv_columns import NAMES
from goldentool.importers.mapping import FieldMap, mapped
from goldentool.importers.run_shapes import is_run, to_trace

_OWN_KEYS = {*NAMES, "goal", "final"}


class JsonRuns(BuiltInFormat, frozen=True):
    endings: ClassVar[tuple[str, ...]] = (".json",)

    def recognises(self, head: str) -> bool:
        run = json_or_text(head)
        return isinstance(run, dict) and bool(run) and run.keys() <= _OWN_KEYS

    def runs(self, entries: Iterator[Entry], reading: Reading) -> Iterator[Trace]:
        path, account, maps = reading
        account.takes_maps = True
        matched: set[FieldMap] = set()
        value: Json = None
        for line, where, value in entries:
            try:
                run = mapped(value, maps, account, matched) if maps else value
                if maps and isinstance(run, dict) and not is_run(run):
                    _require_matches(reading, matched, value)
                trace = to_trace(run, line, account)
            except ValueError as error:
                raise BadFile(path, f"{where}{error}", line) from None
            yield trace
        if value is not None:
            _require_matches(reading, matched, value)


def _require_matches(reading: Reading, matched: set[FieldMap], last: Json) -> None:
    for each in reading.maps:
        if each not in matched and each.field in ("error", "failure"):
            reading.account.note("", f"{each} matches nothing")
        elif each not in matched:
            raise BadFile(
                reading.path, f"{each} matches nothing; a run has the keys {brief(list(last), 200)}"
            )
