"""A file of inputs that have no run yet."""

import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from msgspec import UNSET

from goldentool.core.accounting import Account
from goldentool.core.errors import BadFile
from goldentool.core.outcome import Trace
from goldentool.core.signs import names_an_answer, names_an_expectation
from goldentool.core.values import Json, as_text, json_or_text
from goldentool.importers.built_in import Reading
from goldentool.importers.formats.json import JsonRuns
from goldentool.importers.formats.yaml import YamlRuns
from goldentool.importers.reading import RunFile, is_of_a_format, read_traces
from goldentool.store.archives import is_archive
from goldentool.store.lines import name_of, read_lines
from goldentool.store.table import read_table

_HEADING = re.compile(r"[\w.:-]+(?: \w+)?")
_MAY_BE_ASKED = ("text", "content", "message", "messages", "transcript")


def read_questions(file: RunFile, account: Account) -> list[Trace]:
    """A file of runs gives their inputs. In any other, each line, row or item is an input as it stands."""
    if file.format or file.maps or is_archive(file.path):
        return _with_inputs(file, account)
    lines, name = list(read_lines(file.path)), name_of(file.path)
    items = _items(lines, Reading(name, account))
    if not items:
        raise BadFile(name, "it holds no input")
    if not (isinstance(first := items[0][1], dict) and is_of_a_format(first)):
        return [_question(line, item, name, account) for line, item in items]
    if file.path != "-":
        return _with_inputs(file, account)
    with tempfile.TemporaryDirectory() as folder:
        Path(copy := os.path.join(folder, "stdin")).write_bytes("".join(lines).encode())
        return _with_inputs(file._replace(path=copy), account)


def _with_inputs(file: RunFile, account: Account) -> list[Trace]:
    traces = list(read_traces(file.path, file.format, file.maps, account))
    if lacking := next((trace for trace in traces if trace.input is UNSET), None):
        raise BadFile(name_of(file.path), "this has no input; --map input=… says where it is", lacking.line)
    return traces


def _items(lines: list[str], reading: Reading) -> list[tuple[int | None, Json]]:
    ending = os.path.splitext(reading.path.lower().removesuffix(".gz"))[1]
    filled = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    if not filled or ending == ".txt":
        return list(filled)
    first = filled[0][1]
    if ending in (".csv", ".tsv"):
        return list(_rows(lines, reading.path))
    is_json = first in ("[", "{") or isinstance(json_or_text(first), dict | list)
    if ending not in (".json", ".jsonl", ".ndjson", *YamlRuns.endings) and not is_json:
        return list(filled)
    syntax = YamlRuns() if ending in YamlRuns.endings else JsonRuns()
    items = [(line, value) for line, _, value in syntax.entries(iter(lines), reading)]
    match items:
        case [(line, dict(wrapper))] if len(wrapper) == 1 and not is_of_a_format(wrapper):
            [inner] = wrapper.values()
            if isinstance(inner, list):
                return [(line, item) for item in inner]
    return list(items)


def _rows(lines: list[str], path: str) -> Iterator[tuple[None, Json]]:
    rows = read_table("".join(lines).encode(), path)
    for heading in rows[0] if rows else ():
        if not _HEADING.fullmatch(heading.lstrip("# ")):
            cause = f"its first row must name the columns, and has {heading[:40]!r}; or save lines as .txt"
            raise BadFile(path, cause)
    # `input.ticket` is the column of a file of runs.
    is_runs = rows and any(re.match(r"input\b", heading, re.IGNORECASE) for heading in rows[0])
    plain = ({key: cell for key, cell in row.items() if key[0] != "#"} for row in rows)
    return ((None, row) for row in ([{"input": ""}] if is_runs else plain))


def _question(line: int | None, item: Json, path: str, account: Account) -> Trace:
    if not isinstance(item, dict):
        return Trace(line or 0, None, item)
    fields = {key: value for key, value in item.items() if key not in account.ignored}
    name = next((as_text(fields.pop(key)) for key in ("id", "ID", "Id") if key in fields), None)
    for key in fields if len(fields) > 1 else ():
        if key.lower() not in _MAY_BE_ASKED and (names_an_answer(key) or names_an_expectation(key)):
            advice = f"leave it out with --ignore-part {key}, or say what is what with --map"
            raise BadFile(path, f"{key!r} looks like an answer, and would go to the target; {advice}", line)
    return Trace(line or 0, name or None, fields)
