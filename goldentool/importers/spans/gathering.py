"""What the formats that hold spans share: the spans are gathered by trace id, and each trace is a run."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from goldentool.core.accounting import Account
from goldentool.core.errors import BadFile, faults_of
from goldentool.core.outcome import Outcome, Trace
from goldentool.core.values import Json
from goldentool.importers.built_in import BuiltInFormat, Entry, Reading
from goldentool.importers.spans.run import NO_CONTENT, to_trace
from goldentool.importers.spans.span import Span

# No span says that its trace is complete, and unredacted spans may not be set aside on disk.
# So a trace stays open until this much has been read of others.
OPEN_TRACES = 5_000
OPEN_BYTES = 64 * 2**20
CLOSED_IDS = 100_000
_EMPTY = "empty-traces"


class _Open(Struct):
    line: int
    spans: dict[str, Span] = {}
    size: int = 0

    def add(self, span: Span) -> None:
        earlier = self.spans.get(span.id)
        if earlier is None:
            self.spans[span.id] = span
        elif not (earlier.end or earlier.attributes) or not (span.end or span.attributes):
            self.spans[span.id] = span.joined(earlier)
        elif replace(span, events=()) != replace(earlier, events=()):  # else it was only sent again
            other = replace(span, id=f"{span.id}/{len(self.spans)}")
            self.spans[other.id] = other


class SpanFormat(BuiltInFormat, frozen=True):
    def spans_in(self, value: Json, account: Account) -> Iterable[Span]:
        """Raises ValueError."""
        raise NotImplementedError

    def runs(self, entries: Iterator[Entry], reading: Reading) -> Iterator[Trace]:
        path, account, _ = reading
        found = False
        waiting: list[Trace] = []
        for trace_id, group in self._gathered(entries, reading):
            with faults_of(path, group.line, f"trace {trace_id}: "):
                trace = to_trace(trace_id, group.spans, group.line, account)
            if trace is None or (trace.outcome.error == NO_CONTENT and _EMPTY in account.ignored):
                continue
            if trace.outcome.error == NO_CONTENT:
                error = f"{NO_CONTENT}, or leave such traces out with --ignore-part {_EMPTY}"
                trace = replace(trace, outcome=Outcome(error=error))
            else:
                found = True
            # A file that has no content at all is a bad file, and not a list of errors.
            waiting.append(trace)
            if found or len(waiting) > OPEN_TRACES:
                yield from waiting
                waiting.clear()
        if not found:
            raise BadFile(path, NO_CONTENT)

    def _gathered(self, entries: Iterator[Entry], reading: Reading) -> Iterator[tuple[str, _Open]]:
        path, account, _ = reading
        opened: OrderedDict[str, _Open] = OrderedDict()
        closed: OrderedDict[str, None] = OrderedDict()
        size = 0
        for line, where, value in entries:
            with faults_of(path, line, where):
                spans = list(self.spans_in(value, account))
                account.settle(Outcome())
            for span in spans:
                if span.trace_id in closed:
                    if span.has_content or span.error:
                        cause = f"the spans of trace {span.trace_id} lie too far apart"
                        advice = "sort by trace, or export with the collector's groupbytrace processor"
                        raise BadFile(path, f"{cause}; {advice}", line)
                    continue
                group = opened.setdefault(span.trace_id, _Open(line))
                opened.move_to_end(span.trace_id)
                group.add(span)
                group.size += (added := span.size())
                size += added
            while len(opened) > OPEN_TRACES or (size > OPEN_BYTES and len(opened) > 1):
                trace_id, group = opened.popitem(last=False)
                size -= group.size
                if any(span.has_content for span in group.spans.values()):
                    closed[trace_id] = None
                    if len(closed) > CLOSED_IDS:
                        closed.popitem(last=False)
                    yield trace_id, group
        yield from sorted(opened.items(), key=lambda item: item[1].line)
