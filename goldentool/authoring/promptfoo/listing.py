"""The tests of a configuration, in place or in files of their own."""

import glob
import io
import posixpath
import re
from collections.abc import Iterator

from goldentool.authoring.promptfoo.assertions import is_known
from goldentool.authoring.promptfoo.omissions import OBSTACLES, Unconvertible
from goldentool.authoring.promptfoo.scripts import SCRIPTS
from goldentool.authoring.promptfoo.sources import DATA, FILE, Sources, is_file
from goldentool.core.values import Json, brief, json_or_text
from goldentool.store.json_values import read_values
from goldentool.store.lines import decode_lines
from goldentool.store.table import read_table

_CELL = re.compile(r"([a-z][a-z0-9-]*)(?:\((\d*\.?\d+)\))?(?::(.*))?", re.DOTALL)
_SHORTHANDS = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}


def tests_in(entries: Json, sources: Sources) -> Iterator[Json]:
    """One item of `tests` is a test, a list of them, or a file. What cannot be read is an Unconvertible."""
    for entry in entries if isinstance(entries, list) else [entries]:
        try:
            entry = sources.follow(entry)
            if not isinstance(entry, str):
                yield from entry if isinstance(entry, list) else [entry]
                continue
            files = sources.expand(entry)
        except OBSTACLES as why:
            yield Unconvertible(str(why))
            continue
        for file in files:
            try:
                tests = [_placed(test, file) for test in _in_file(file, sources)]
                yield from tests or [Unconvertible(f"{file} holds no test")]
            except OBSTACLES as why:
                yield Unconvertible(str(why))


def _placed(test: Json, file: str) -> Json:
    """Where `vars` is a path, it starts from the folder of the file that holds the test."""
    paths = test.get("vars") if isinstance(test, dict) else None
    paths = [paths] if isinstance(paths, str) else paths
    if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        return test
    folder = glob.escape(posixpath.dirname(file.removeprefix(FILE)))
    return test | {"vars": [path if is_file(path) else posixpath.join(folder, path) for path in paths]}


def _in_file(file: str, sources: Sources) -> list[Json]:
    data, name = sources.data(file), file.removeprefix(FILE)
    if name.endswith(DATA):
        value = sources.value(file)
        return value if isinstance(value, list) else [value]
    if name.endswith(".jsonl"):
        return [value for _, _, value in read_values(decode_lines(io.BytesIO(data), name), name)]
    if name.lower().endswith(".csv"):
        return [_from_row(row) for row in read_table(data, name)]
    raise Unconvertible(f"{name} is not YAML, JSON, JSON Lines or CSV")


def _from_row(row: dict[str, str]) -> Json:
    test: dict[str, Json] = {"vars": {}, "assert": []}
    for column, cell in row.items():
        if not column.startswith("__"):
            test["vars"][column] = cell
        elif not cell.strip():
            continue
        elif column.startswith("__expected"):
            test["assert"].append(_from_cell(cell.strip()))
        elif column == "__threshold":
            test["threshold"] = json_or_text(cell)
        else:
            test[column.removeprefix("__")] = cell
    return test


def _from_cell(cell: str) -> Json:
    """`type: value`, or else the text that the output equals."""
    for language, suffixes in SCRIPTS.items():
        if is_file(cell) and cell.removeprefix(FILE).partition(":")[0].endswith(suffixes):
            return {"type": language, "value": cell}
    parts = _CELL.fullmatch(cell)
    kind = _SHORTHANDS.get(parts[1], parts[1]) if parts else ""
    if parts and is_known(kind):
        # In a cell, promptfoo's default for `similar` is another.
        threshold = float(parts[2]) if parts[2] else 0.8 if kind.endswith("similar") else None
        return {"type": kind, "value": (parts[3] or "").strip()} | (
            {} if threshold is None else {"threshold": threshold}
        )
    if parts and (parts[3] is not None or "-" in kind):
        return Unconvertible(
            f"{brief(cell, 60)} may be a type of assertion; if it is a text, put equals: first"
        )
    return {"type": "equals", "value": cell}
