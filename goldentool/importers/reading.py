"""Runs that were made elsewhere, read from a file or from standard input."""

from collections.abc import Iterator
from importlib import import_module
from itertools import chain

from goldentool.core.errors import BadFile, GoldenError
from goldentool.core.outcome import Trace
from goldentool.store.lines import read_lines

# Each module has read(lines, path). It is imported when its shape is met.
SHAPES = {
    "jsonl": "json",
    "json": "json",
    "csv": "csv",
    "otel": "otel",
}
_ENDINGS = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "json", "csv": "csv", "tsv": "csv"}


def read_traces(path: str, shape: str | None = None) -> Iterator[Trace]:
    """The file's runs, in order. `-` is standard input. A fault, or a file with no run, raises BadFile."""
    if shape is not None and shape not in SHAPES:
        raise GoldenError(f"{shape!r} is not an input shape; use one of {', '.join(SHAPES)}")
    name = "<stdin>" if path == "-" else path
    lines = read_lines(path, name)
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    else:
        raise BadFile(name, "it is empty, so it holds no run")
    reader = import_module(f"goldentool.importers.formats.{SHAPES[shape or _shape_of(path, head[-1])]}")
    traces = reader.read(chain(head, lines), name)
    first = next(traces, None)
    if first is None:
        raise BadFile(name, "it holds no run")
    yield first
    yield from traces


def _shape_of(path: str, first_line: str) -> str:
    ending = path.lower().removesuffix(".gz").rpartition(".")[2]
    return _ENDINGS.get(ending) or ("json" if first_line.lstrip()[0] in "{[" else "csv")
