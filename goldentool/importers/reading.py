"""Telling a file's format, and reading its runs."""

from collections.abc import Iterator
from itertools import chain, islice

from goldentool.core.errors import BadFile, GoldenError, NoVerdict
from goldentool.core.outcome import Trace
from goldentool.core.plugins import installed
from goldentool.core.registry import IMPORTERS
from goldentool.importers.formats.json import JsonRuns
from goldentool.importers.formats.use import PluginImporter
from goldentool.importers.importer import Importer
from goldentool.store.lines import name_of, opening, read_lines

_HEAD_LINES = 50


def read_traces(path: str, format: str | None = None) -> Iterator[Trace]:
    """The file's runs, in order. `-` is standard input. A fault, or a file with no run, raises BadFile."""
    importer = None if format is None else _named(format)
    name, lines = name_of(path), read_lines(path)
    head = opening(lines, name, "run")
    try:
        # A file in goldentool's own form is shown to no plug-in, and a stream of them is not waited for.
        if importer is None and (own := JsonRuns()).recognises(head[-1]):
            importer = own
        elif importer is None:
            head += islice(lines, _HEAD_LINES)
            importer = _by_content(name, "".join(head))
        traces = iter(importer.read(chain(head, lines), name))
        first = next(traces, None)
        if first is None:
            raise BadFile(name, "it holds no run")
        yield first
        yield from traces
    except NoVerdict as error:
        raise BadFile(name, str(error)) from None


def _named(name: str) -> Importer:
    if name in IMPORTERS.keys:
        return IMPORTERS.built_in(name, Importer)()
    if name not in (plugins := installed(IMPORTERS).names):
        known = ", ".join([*IMPORTERS.keys, *sorted(plugins)])
        raise GoldenError(f"{name!r} is not an input shape; use one of {known}")
    return PluginImporter(name)


def _by_content(path: str, head: str) -> Importer:
    claims = [name for name in sorted(installed(IMPORTERS).names) if PluginImporter(name).recognises(head)]
    if len(claims) > 1:
        raise BadFile(path, f"the plug-ins {' and '.join(claims)} both claim it; choose with --as NAME")
    if claims:
        return PluginImporter(claims[0])
    name = path.lower().removesuffix(".gz")
    by_ending = (importer for importer in map(_named, IMPORTERS.keys) if name.endswith(importer.endings))
    return next(by_ending, None) or _named("json" if head.lstrip()[0] in "{[" else "csv")
