"""A conversation saved as a bare list of messages, as LangChain, pydantic-ai and the AI SDK write one."""

from collections.abc import Iterator

from goldentool.core.errors import BadFile, faults_of
from goldentool.core.limits import FILE_BYTES
from goldentool.core.outcome import Trace
from goldentool.core.values import Json, to_json
from goldentool.importers.built_in import BuiltInFormat, Entry, Reading
from goldentool.importers.run_shapes import is_run, to_trace
from goldentool.providers.messages import is_message


class MessageLists(BuiltInFormat, frozen=True):
    def claims(self, value: dict[str, Json]) -> bool:
        return is_message(value) and not is_run(value)

    def runs(self, entries: Iterator[Entry], reading: Reading) -> Iterator[Trace]:
        for line, messages in _lists(entries, reading.path):
            with faults_of(reading.path, line):
                trace = to_trace({"messages": messages}, line, reading.account)
            yield trace


def _lists(entries: Iterator[Entry], path: str) -> Iterator[tuple[int, list[Json]]]:
    """Each list is a run. So is a file with one message a line."""
    start, size = 0, 0
    messages: list[Json] = []
    for line, where, value in entries:
        is_whole = isinstance(value, list) and not is_message(value)
        if messages and (is_whole or where.endswith("item 1: ")):
            yield start, messages
            messages, size = [], 0
        if is_whole:
            yield line, value
            continue
        start = start if messages else line
        messages.append(value)
        if (size := size + len(to_json(value))) > FILE_BYTES:
            raise BadFile(path, f"the conversation that starts here is over {FILE_BYTES >> 20} MiB", start)
    if messages:
        yield start, messages
