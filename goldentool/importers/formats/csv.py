"""Runs in CSV, one a row."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec import UNSET

from goldentool.core.errors import BadFile
from goldentool.core.paths import find
from goldentool.core.values import Json, parse_json, require_json
from goldentool.importers.built_in import Entry, Reading
from goldentool.importers.csv_columns import NESTED, Column, is_known, read_columns, text_or_structure
from goldentool.importers.formats.deepeval import GOLDEN_KEYS, is_golden
from goldentool.importers.formats.json import JsonRuns
from goldentool.store.table import Row, split_table

_TOTAL = re.compile(r"\s*((grand |sub)?totals?|sum|average):?\s*", re.IGNORECASE)
_FIRST_STEP = re.compile(r"""\$(?:\.[^.\[]+|\['(?:[^'\\]|\\.)*'\]|\["(?:[^"\\]|\\.)*"\])""")


class CsvRuns(JsonRuns, frozen=True):
    endings = (".csv", ".tsv")

    def recognises(self, head: str) -> bool:
        return any(is_known(cell.strip('"')) for cell in re.split(r"[,;\t|\r\n]", head[:100_000]))

    def entries(self, lines: Iterator[str], reading: Reading) -> Iterator[Entry]:
        steps = [step[0] for each in reading.maps if (step := _FIRST_STEP.match(each.path))]
        (line, headings), rows, above = split_table(lines, reading.path, partial(_header_by_names, steps))
        _require_titles(above, (line, headings), reading)
        headings = ["" if heading in reading.account.ignored else heading for heading in headings]
        try:
            foreign = _foreign(headings, steps, bool(reading.maps))
            marks = {} if reading.maps else dict.fromkeys(foreign.values())  # they tell the format
            columns = read_columns(["" if i in foreign else heading for i, heading in enumerate(headings)])
            for line, cells in rows:
                own = [(column, cells[index]) for index, column in columns.items()]
                other = {name: _cell(name, cells[i]) for i, name in foreign.items() if cells[i].strip()}
                if not other:
                    _require_a_run(own)
                yield line, "", marks | other | _run(own)
        except ValueError as error:
            raise BadFile(reading.path, str(error), line) from None


def _folded(heading: str) -> str:
    return re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", "_", heading.strip()).lower()


def _as_mapped(heading: str, steps: list[str]) -> str | None:
    """The heading as a --map spells it."""
    if any(find(step, {heading: 0}) for step in steps):
        return heading
    names = (step[2:] if step[1] == "." else step[3:-2] for step in steps)
    return next((name for name in names if _folded(name) == _folded(heading)), None)


def _header_by_names(steps: list[str], rows: list[Row]) -> tuple[float, int]:
    def fit(row: Row) -> int:
        cells = [cell.strip() for cell in row[1]]
        return sum(is_known(c) or _folded(c) in GOLDEN_KEYS or bool(_as_mapped(c, steps)) for c in cells)

    best = max(rows, key=fit)
    return fit(best), best[0]


def _foreign(headings: list[str], steps: list[str], has_maps: bool) -> dict[int, str]:
    """The columns that are not goldentool's own, and go by their names to a map or to another format."""
    named = {index: heading for index, heading in enumerate(headings) if heading and heading[0] != "#"}
    if not has_maps:
        lower = {index: _folded(heading) for index, heading in named.items()}
        found = lower if is_golden(dict.fromkeys(lower.values())) else {}
    else:
        asked = {
            index: name for index, heading in enumerate(headings) if (name := _as_mapped(heading, steps))
        }
        found = {index: heading for index, heading in named.items() if not is_known(heading)} | asked
    if twice := next((name for name in found.values() if list(found.values()).count(name) > 1), None):
        raise ValueError(f"two columns are named {twice!r}; rename one")
    return found


def _cell(name: str, cell: str) -> Json:
    try:
        return text_or_structure(cell)
    except ValueError:
        return cell if name not in ("tools_called", "expected_tools") else _plain("tools", cell)


def _require_titles(above: list[Row], header: Row, reading: Reading) -> None:
    """A row above the header is a title, unless it is filled as a run would be."""
    line, names = header
    named = [index for index, name in enumerate(names) if name and name[0] != "#"]
    endings = [i for i in named if re.match(r"\w*(output|expected|failure|error)", names[i], re.IGNORECASE)]
    for number, cells in above:
        filled = {index for index, cell in enumerate(cells) if cell.strip()}
        if len(filled) < min(2, len(named)) or cells[0].startswith(("sep=", "#")):
            continue
        fits = filled.issuperset(named) or (len(cells) >= len(names) and filled.intersection(endings))
        is_set_off = line - above[-1][0] > 1
        if fits and len(filled) > (2 if is_set_off else 1):
            cause = f"this row lies above the header on line {line}, and looks like a run"
            raise BadFile(reading.path, f"{cause}; move it below the header, or remove it", number)
        reading.account.note("", f"line {number} lies above the header, and was taken for a title")


def _require_a_run(cells: list[tuple[Column, str]]) -> None:
    filled = {column.keys[0] for column, cell in cells if cell.strip()}
    if filled.isdisjoint(("input", "output", "failure", "error")):
        raise ValueError("the row has no input, output or failure; fill one in, or remove the row")
    if "input" not in filled and any(c.keys == ("id",) and _TOTAL.fullmatch(cell) for c, cell in cells):
        raise ValueError("this looks like a row of totals, which is no run; remove it")


def _run(cells: list[tuple[Column, str]]) -> dict[str, Json]:
    filled = {column.keys[0] for column, cell in cells if cell.strip()}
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
