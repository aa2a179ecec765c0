"""Runs in JSON, as JSON Lines or as an array."""

from collections.abc import Iterator
from itertools import chain
from typing import ClassVar

from goldentool.core.errors import BadFile
from goldentool.core.outcome import Trace
from goldentool.core.values import json_or_text
from goldentool.importers.csv_columns import NAMES
from goldentool.importers.formats import otel
from goldentool.importers.importer import Importer
from goldentool.importers.otel.exports import is_export
from goldentool.importers.run_shapes import to_trace
from goldentool.store.json_values import read_values

_OWN_KEYS = {*NAMES, "goal", "final"}


class JsonRuns(Importer, frozen=True):
    endings: ClassVar[tuple[str, ...]] = (".json",)

    def recognises(self, head: str) -> bool:
        run = json_or_text(head)
        return isinstance(run, dict) and bool(run) and run.keys() <= _OWN_KEYS

    def read(self, lines: Iterator[str], path: str) -> Iterator[Trace]:
        values = read_values(lines, path)
        for index, (line, where, value) in enumerate(values):
            try:
                trace = to_trace(value, line)
            except ValueError as error:
                if index == 0 and is_export(value):
                    yield from otel.from_exports(chain([(line, where, value)], values), path)
                    return
                raise BadFile(path, f"{where}{error}", line) from None
            yield trace
