"""OpenTelemetry GenAI spans, gathered by trace id."""

from collections import OrderedDict
from collections.abc import Iterator

from msgspec import Struct

from goldentool.core.errors import BadFile, faults_of
from goldentool.core.outcome import Trace
from goldentool.core.values import Json
from goldentool.importers.importer import Importer
from goldentool.importers.otel.exports import read_spans
from goldentool.importers.otel.run import to_trace
from goldentool.importers.otel.span import Span
from goldentool.store.json_values import read_values

# No span says that its trace is complete, and unredacted spans may not be set aside on disk.
# So a trace stays open until this much has been read of others.
OPEN_TRACES = 5_000
OPEN_BYTES = 64 * 2**20
CLOSED_IDS = 100_000


class _Open(Struct):
    line: int
    spans: dict[str, Span] = {}
    size: int = 0


class OtelRuns(Importer, frozen=True):
    def read(self, lines: Iterator[str], path: str) -> Iterator[Trace]:
        return from_exports(read_values(lines, path), path)


def from_exports(exports: Iterator[tuple[int, str, Json]], path: str) -> Iterator[Trace]:
    found = False
    for trace_id, group in _gather(exports, path):
        with faults_of(path, group.line, f"trace {trace_id}: "):
            trace = to_trace(trace_id, group.spans, group.line)
        if trace:
            found = True
            yield trace
    if not found:
        raise BadFile(
            path,
            "no span holds GenAI messages or tool calls; turn on content capture in the instrumentation "
            "(OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT)",
        )


def _gather(exports: Iterator[tuple[int, str, Json]], path: str) -> Iterator[tuple[str, _Open]]:
    opened: OrderedDict[str, _Open] = OrderedDict()
    closed: OrderedDict[str, None] = OrderedDict()
    size = 0
    for line, where, export in exports:
        with faults_of(path, line, where):
            spans = read_spans(export)
        for span in spans:
            if span.trace_id in closed:
                if span.attributes or span.events:
                    cause = f"the spans of trace {span.trace_id} lie too far apart"
                    raise BadFile(path, f"{cause}; export with the collector's groupbytrace processor", line)
                continue
            group = opened.setdefault(span.trace_id, _Open(line))
            opened.move_to_end(span.trace_id)
            group.spans[span.id] = span.joined(group.spans[span.id]) if span.id in group.spans else span
            group.size += (added := span.size())
            size += added
        while len(opened) > OPEN_TRACES or (size > OPEN_BYTES and len(opened) > 1):
            trace_id, group = opened.popitem(last=False)
            size -= group.size
            if any(span.attributes or span.events for span in group.spans.values()):
                closed[trace_id] = None
                if len(closed) > CLOSED_IDS:
                    closed.popitem(last=False)
                yield trace_id, group
    yield from sorted(opened.items(), key=lambda item: item[1].line)
