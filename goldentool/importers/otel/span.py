"""A span, with only what concerns a model or a tool."""

import msgspec
from msgspec import Struct

from goldentool.core.values import Json


class SpanEvent(Struct, frozen=True):
    name: str
    fields: dict[str, Json]


class Span(Struct, frozen=True):
    """A log record is a span with an event and no times, until it is joined to the span that it names."""

    trace_id: str
    id: str
    parent: str | None = None
    start: float = 0
    end: float = 0
    attributes: dict[str, Json] = {}
    events: tuple[SpanEvent, ...] = ()
    error: str | None = None

    def joined(self, earlier: "Span") -> "Span":
        if self.end and earlier.end:
            return earlier  # an export that was sent again
        timed = self if self.end or self.attributes else earlier
        return msgspec.structs.replace(timed, events=earlier.events + self.events)

    def size(self) -> int:
        """Roughly the bytes that it takes in memory."""
        return 400 + len(msgspec.json.encode(self))
