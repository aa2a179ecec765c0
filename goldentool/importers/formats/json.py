"""Runs in JSON, as JSON Lines or as an array."""

from collections.abc import Iterator
from itertools import chain

from goldentool.core.errors import BadFile
from goldentool.core.outcome import Trace
from goldentool.importers.run_shapes import to_trace
from goldentool.store.json_values import read_values

_EXPORT_KEYS = frozenset(
    ("resourceSpans", "resourceLogs", "resourceMetrics", "batches", "data", "trace", "spans")
)


def read(lines: Iterator[str], path: str) -> Iterator[Trace]:
    values = read_values(lines, path)
    for index, (line, where, value) in enumerate(values):
        try:
            trace = to_trace(value, line)
        except ValueError as error:
            if index == 0 and isinstance(value, dict) and not _EXPORT_KEYS.isdisjoint(value):
                from goldentool.importers.formats import otel

                if otel.is_export(value):
                    yield from otel.from_exports(chain([(line, where, value)], values), path)
                    return
            raise BadFile(path, f"{where}{error}", line) from None
        yield trace
