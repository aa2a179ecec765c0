"""Delimited text as spreadsheets save it: the delimiter, the header and the rows below it."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeAlias

from goldentool.core.errors import BadFile
from goldentool.core.limits import FILE_BYTES
from goldentool.store.lines import decode_lines, first_lines

Row: TypeAlias = tuple[int, list[str]]
# Given the first rows under one delimiter: how well they fit, and the line of the header.
HeaderFinder: TypeAlias = Callable[[list[Row]], tuple[float, int]]

_DELIMITERS = ",;\t|"
_SAMPLE_LINES = 200


def read_table(data: bytes, path: str) -> list[dict[str, str]]:
    """Rows by column name. Names are trimmed and keep their letter case; cells are text as written."""
    (line, names), rows, _ = split_table(decode_lines(io.BytesIO(data), path), path, _header_by_width)
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise BadFile(path, f"two columns are named {name!r}; rename one", line)
    return [{name: cell for name, cell in zip(names, cells, strict=True) if name} for _, cells in rows]


def split_table(
    lines: Iterator[str], path: str, find_header: HeaderFinder
) -> tuple[Row, Iterator[Row], list[Row]]:
    """The header; the rows below it that hold anything, each as wide as the header; and those above it."""
    csv.field_size_limit(FILE_BYTES)
    sample = first_lines(lines, _SAMPLE_LINES)
    fits = {
        delimiter: find_header(rows)
        for delimiter in _DELIMITERS
        if (rows := list(_rows(sample, path, 1, delimiter, spaced=True, strict=False)))
    }
    if not fits:
        raise BadFile(path, "it is empty; a table starts with a row of column names")
    delimiter = max(fits, key=lambda delimiter: fits[delimiter][0])
    line = fits[delimiter][1]
    spaced = sample[line - 1].count(delimiter) == sample[line - 1].count(delimiter + " ") > 0
    body = _rows(chain(sample[line - 1 :], lines), path, line, delimiter, spaced=spaced, strict=True)
    names = [name.strip() for name in next(body, (line, []))[1]]
    above = list(_rows(sample[: line - 1], path, 1, delimiter, spaced=spaced, strict=False))
    return (line, names), _fitted(body, names, path), above


def _rows(
    lines: Iterable[str], path: str, first: int, delimiter: str, *, spaced: bool, strict: bool
) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=strict)
    line = first
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        advice = 'close every quoted cell, and write a quote inside it as ""'
        raise BadFile(path, f"not CSV ({error}); {advice}", line) from None


def _fitted(rows: Iterator[Row], names: list[str], path: str) -> Iterator[Row]:
    unnamed = [index for index, name in enumerate(names) if not name]
    for line, cells in rows:
        for index in chain(unnamed, range(len(names), len(cells))):
            if index < len(cells) and cells[index].strip():
                advice = "name its column, or quote the cell that holds a delimiter"
                raise BadFile(path, f"cell {index + 1} is under no column name; {advice}", line)
        if lacking := next(filter(None, names[len(cells) :]), None):
            cause = f"this row ends before the column {lacking!r}"
            raise BadFile(path, f"{cause}; give it a cell for each column, even if empty", line)
        cells = (cells + [""] * len(names))[: len(names)]
        if [cell.strip() for cell in cells] != names:
            yield line, cells


def _header_by_width(rows: list[Row]) -> tuple[float, int]:
    """A title has one cell, or is narrower than the table and set off from it by an empty row."""
    widths = [max(i for i, cell in enumerate(cells, 1) if cell.strip()) for _, cells in rows]
    wide = [index for index, width in enumerate(widths) if width > 1]
    if not wide or 2 * len(wide) <= len(rows) - wide[0] or (len(wide) == 1 and wide[0] > 0):
        return 0, rows[0][0]
    usual = Counter(sorted((widths[index] for index in wide), reverse=True)).most_common(1)[0][0]
    full = next(index for index in wide if widths[index] >= usual)
    header = full if full and rows[full][0] - rows[full - 1][0] > 1 else wide[0]
    size = len(rows[header][1])
    return sum(len(cells) == size for _, cells in rows[header:]) + size / 1000, rows[header][0]
