"""Runs in CSV, one a row."""

import re
from collections.abc import Iterator

from msgspec import UNSET

from goldentool.core.errors import BadFile
from goldentool.core.outcome import Trace
from goldentool.core.values import Json, parse_json, require_json
from goldentool.importers.csv_columns import NESTED, Column, is_known, read_columns
from goldentool.importers.importer import Importer
from goldentool.importers.run_shapes import to_trace
from goldentool.store.table import Row, split_table

_TOTAL = re.compile(r"\s*((grand |sub)?totals?|sum|average):?\s*", re.IGNORECASE)


class CsvRuns(Importer, frozen=True):
    endings = (".csv", ".tsv")

    def read(self, lines: Iterator[str], path: str) -> Iterator[Trace]:
        (line, headings), rows = split_table(lines, path, _header_by_names)
        try:
            columns = read_columns(headings)
            for line, cells in rows:
                yield to_trace(_run([(column, cells[index]) for index, column in columns.items()]), line)
        except ValueError as error:
            raise BadFile(path, str(error), line) from None


def _header_by_names(rows: list[Row]) -> tuple[float, int]:
    line, cells = max(rows, key=lambda row: sum(map(is_known, row[1])))
    return sum(map(is_known, cells)), line


def _run(cells: list[tuple[Column, str]]) -> dict[str, Json]:
    filled = {column.keys[0] for column, cell in cells if cell.strip()}
    if filled.isdisjoint(("input", "output", "failure", "error")):
        raise ValueError("the row has no input, output or failure; fill one in, or remove the row")
    if "input" not in filled and any(c.keys == ("id",) and _TOTAL.fullmatch(cell) for c, cell in cells):
        raise ValueError("this looks like a row of totals, which is no run; remove it")
    run: dict[str, Json] = {}
    for column, cell in cells:
        name = column.keys[0]
        if name not in filled and name != "input":
            continue
        if name not in NESTED:
            run[name] = _plain(name, cell.strip())
        elif (value := column.value(cell)) is not UNSET:
            parent = run
            for key in column.keys[:-1]:
                parent = parent.setdefault(key, {})
            parent[column.keys[-1]] = value
    require_json(run)
    return run


def _plain(name: str, cell: str) -> Json:
    if name == "tools" or (name == "tags" and cell.startswith("[")):
        try:
            return parse_json(cell)
        except ValueError as error:
            raise ValueError(f"{name}: the cell is not a JSON array ({error})") from None
    if name == "tags":
        return [tag.strip() for tag in re.split(r"[,;\n]", cell) if tag.strip()]
    return cell
