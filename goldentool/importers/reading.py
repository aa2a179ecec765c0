"""Telling a file's format, and reading its runs."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from goldentool.core.accounting import Account
from goldentool.core.errors import BadFile, GoldenError, NoVerdict, faults_of
from goldentool.core.outcome import Outcome, Trace
from goldentool.core.paths import find
from goldentool.core.plugins import installed
from goldentool.core.registry import IMPORTERS
from goldentool.core.signs import NAME_KEYS, names_an_answer
from goldentool.core.values import Json, brief
from goldentool.importers.built_in import BuiltInFormat, Entry, Reading
from goldentool.importers.formats.json import JsonRuns
from goldentool.importers.formats.use import PluginImporter
from goldentool.importers.importer import Importer
from goldentool.importers.mapping import parse_maps
from goldentool.importers.payloads import holds_messages, is_response
from goldentool.importers.run_shapes import is_run
from goldentool.providers.messages import is_message
from goldentool.store.archives import is_archive
from goldentool.store.lines import first_lines, is_binary, name_of, opening, read_lines

_HEAD_LINES = 50
_SYNTAXES = ("json", "jsonl", "yaml", "csv")


class RunFile(NamedTuple):
    """A file of runs, and the flags that say how to read it. Without a `format`, the content tells."""

    path: str
    format: str | None = None
    maps: Sequence[str] = ()
    ignored: Sequence[str] = ()

    def read(self, warnings: list[str]) -> Iterator[Trace]:
        """For judging them. The file's warnings are added after the last."""
        account = Account(self.ignored)
        yield from read_traces(self.path, self.format, self.maps, account)
        warnings += account.warnings(name_of(self.path))


def read_traces(
    path: str, format: str | None = None, maps: Sequence[str] = (), account: Account | None = None
) -> Iterator[Trace]:
    """The file's runs, in order. `-` is standard input. A fault, or a file with no run, raises BadFile."""
    named = None if format is None else _named(format)
    if maps and named and not isinstance(named, JsonRuns):
        raise GoldenError(f"--map is for a file of no known format, and does not go with --as {format}")
    reading = Reading(name_of(path), account or Account(), parse_maps(maps))
    try:
        traces = _from_archive(path, reading) if is_archive(path) else _from_text(path, named, reading)
        first = next(traces, None)
        if first is None:
            raise BadFile(reading.path, "it holds no run")
        yield first
        yield from traces
    except NoVerdict as error:
        raise BadFile(reading.path, str(error)) from None


def _from_archive(path: str, reading: Reading) -> Iterator[Trace]:
    from goldentool.importers.formats.inspect import archived_runs

    reading.account.format = "inspect"
    return archived_runs(path, reading, _unknown(reading.path, "it is a zip archive, and no Inspect log"))


def _from_text(path: str, named: Importer | None, reading: Reading) -> Iterator[Trace]:
    if is_binary(path):
        raise _unknown(reading.path, "it is not text")
    lines = read_lines(path)
    head = opening(lines, reading.path, "run")
    # A file in goldentool's own form is shown to no plug-in, and a stream of them is not waited for.
    if named is None and (own := JsonRuns()).recognises(head[-1]):
        return own.runs(own.entries(chain(head, lines), reading), reading)
    if not isinstance(named, JsonRuns | PluginImporter):
        head += first_lines(lines, _HEAD_LINES)
    chosen = named or (None if reading.maps else _claiming_plugin(reading.path, "".join(head)))
    if chosen and not isinstance(chosen, BuiltInFormat):
        reading.account.format = chosen.technique
        return iter(chosen.read(chain(head, lines), reading.path))
    syntax = chosen if isinstance(chosen, JsonRuns) else _syntax(reading, "".join(head))
    entries = syntax.entries(chain(head, lines), reading)
    try:
        first = next(entries, None)
    except BadFile as error:
        # Only its first characters spoke for JSON or YAML.
        if chosen or syntax.technique == "csv" or _by_ending(reading.path):
            raise
        raise _unknown(reading.path, error.cause, error.line) from None
    if first is None:
        return iter(())
    if key := _wrapping_key(first[2], reading):
        entries = _unwrapped(chain([first], entries), key, reading)
        first = next(entries)
    format = chosen if isinstance(chosen, BuiltInFormat) else None
    if format is None or (format is syntax and isinstance(first[2], dict) and not is_run(first[2])):
        format = _format_of(first[2], reading) or _refuse(first, reading)
    reading.account.format = (syntax if isinstance(format, JsonRuns) else format).technique
    return format.runs(chain([first], entries), reading)


def _named(name: str) -> Importer:
    if (key := name.replace("-", "_")) in IMPORTERS.keys and name not in installed(IMPORTERS).names:
        return _built_in(key)
    if name not in (plugins := installed(IMPORTERS).names):
        known = ", ".join([*IMPORTERS.keys, *sorted(plugins)])
        raise GoldenError(f"{name!r} is not an input shape; use one of {known}")
    return PluginImporter(name)


def _built_in(key: str) -> BuiltInFormat:
    return IMPORTERS.built_in(key, BuiltInFormat)()


def _claiming_plugin(path: str, head: str) -> Importer | None:
    claims = [name for name in sorted(installed(IMPORTERS).names) if PluginImporter(name).recognises(head)]
    if len(claims) > 1:
        raise BadFile(path, f"the plug-ins {' and '.join(claims)} both claim it; choose with --as NAME")
    return PluginImporter(claims[0]) if claims else None


def _by_ending(path: str) -> BuiltInFormat | None:
    name = path.lower().removesuffix(".gz")
    return next((each for each in map(_built_in, _SYNTAXES) if name.endswith(each.endings)), None)


def _syntax(reading: Reading, head: str) -> BuiltInFormat:
    if by_ending := _by_ending(reading.path):
        return by_ending
    if head.lstrip()[0] in "{[":
        return JsonRuns()
    yaml, csv = _built_in("yaml"), _built_in("csv")
    if yaml.recognises(head):
        return yaml
    if reading.maps or csv.recognises(head):
        return csv
    raise _unknown(reading.path, "it is not JSON, YAML, or a table with a column such as input or output")


def _format_of(value: Json, reading: Reading) -> BuiltInFormat | None:
    if reading.maps:
        return JsonRuns()
    if not isinstance(value, dict):
        return _built_in("messages") if holds_messages(value) else None
    # Of the other formats, only Langfuse's has goldentool's own keys.
    is_like_own = not value.keys().isdisjoint(("output", "final", "goal")) and not is_response(value)
    others = (
        _built_in(key) for key in (["langfuse"] if is_like_own else IMPORTERS.keys) if key not in _SYNTAXES
    )
    return next((each for each in others if each.claims(value)), JsonRuns() if is_run(value) else None)


def is_of_a_format(value: dict[str, Json]) -> bool:
    """Whether a file that starts with this value holds runs."""
    reading = Reading("", Account())
    return bool(_format_of(value, reading) or _wrapping_key(value, reading))


def _wrapping_key(value: Json, reading: Reading) -> str | None:
    """An API's page, or any other object that has one list of runs in it."""
    if not isinstance(value, dict):
        return None

    def is_known(item: Json) -> bool:
        if reading.maps:
            return any(find(each.path, item) for each in reading.maps)
        return isinstance(item, dict) and _format_of(item, reading) is not None

    def is_a_part(item: Json) -> bool:
        """Of one run, which is then the object around it."""
        if not isinstance(item, dict):
            return False
        is_call = "input" in item and not item.keys().isdisjoint(NAME_KEYS[1:])
        return is_call or (is_message(item) and len(value) > 1)

    lists = [key for key, items in value.items() if items and isinstance(items, list) and is_known(items[0])]
    if len(lists) != 1 or is_known(value) or is_a_part(value[lists[0]][0]):
        return None
    return None if any(map(names_an_answer, value.keys() - {lists[0], "message"})) else lists[0]


def _unwrapped(entries: Iterator[Entry], key: str, reading: Reading) -> Iterator[Entry]:
    for line, where, value in entries:
        with faults_of(reading.path, line, where):
            wrapper = reading.account.fields(value, "$")
            items = wrapper.each(key) or [(value, "$")] * (key not in value or key in reading.account.ignored)
            wrapper.close(("meta", "cursors", "next_cursor", "next_page_token"))
            reading.account.settle(Outcome())
        yield from ((line, f"{where}item {n}: ", item) for n, (item, _) in enumerate(items, 1))


def _refuse(first: Entry, reading: Reading) -> BuiltInFormat:
    line, where, value = first
    if not isinstance(value, dict):
        raise _unknown(reading.path, f"{where}a run is an object, not {brief(value, 40)}", line)
    if value.keys() & {"prompts", "providers", "defaultTest"} and "tests" in value:
        raise BadFile(reading.path, "this is a promptfoo configuration, which `import --as promptfoo` reads")
    raise _unknown(reading.path, f"{where}its keys are {brief(list(value), 120)}", line)


def _unknown(path: str, why: str, line: int | None = None) -> BadFile:
    known = ", ".join([*IMPORTERS.keys, *sorted(installed(IMPORTERS).names)])
    return BadFile(
        path,
        f"unknown format: {why}. The known formats are {known}. For any other JSON, YAML or CSV, "
        "say where the parts are, as in --map input=$.question --map output=$.answer",
        line,
    )
