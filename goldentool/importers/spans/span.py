"""A span, with only what could concern a model or a tool."""

import re
from collections.abc import Collection
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from goldentool.core.accounting import Fields
from goldentool.core.signs import CALL, is_empty, signs_in
from goldentool.core.values import Json, as_text, brief

USAGE = "llm.usage"
FAILED = "the span ended with an error"
UNFINISHED = "it had not finished when it was exported"

_OF_A_MODEL = re.compile(
    r"(gen_ai|llm|openinference|ai|tool|mlflow|traceloop|langfuse|langsmith|gcp\.vertex)\.|(in|out)put\.value"
)


class SpanEvent(Struct, frozen=True):
    name: str
    fields: dict[str, Json]


class Span(Struct, frozen=True):
    """A log record is a span with an event and no times, until it is joined to the span that it names.

    A `summary` is what a tracer says of the whole trace. `unknown` has the keys that its format does not
    define, and `aside` those that should say nothing of the run. One that `is_cut` lost some of its content.
    """

    trace_id: str
    id: str
    parent: str | None = None
    start: float = 0
    end: float = 0
    attributes: dict[str, Json] = {}
    events: tuple[SpanEvent, ...] = ()
    error: str | None = None
    name: str = ""
    unknown: dict[str, Json] = {}
    aside: dict[str, Json] = {}
    is_cut: bool = False
    is_summary: bool = False
    children: tuple[str, ...] = ()  # the ids of spans that the tracer says are below it

    @property
    def has_content(self) -> bool:
        return bool(self.attributes or self.events or self.unknown)

    def joined(self, earlier: "Span") -> "Span":
        timed = self if self.end or self.attributes else earlier
        return msgspec.structs.replace(timed, events=earlier.events + self.events)

    def size(self) -> int:
        """Roughly the bytes that it takes in memory."""
        return 400 + len(msgspec.json.encode(self))


def finished(span: Span, fields: Fields, harmless: Collection[str] = (), is_ok: bool = False) -> Span:
    """With what was left of its fields, and without the content of a span that is about something else."""
    rest = {key: value for key, value in fields.rest.items() if not is_empty(value)}
    raised = (e for e in span.events if e.name in ("exception", "error") and not is_ok)
    exception = next(
        (e.fields for e in raised if e.fields.get("exception.escaped") not in (False, "False")), None
    )
    error = span.error or span.attributes.get("error.type")
    if error in (None, FAILED) and exception is not None:
        error = exception.get("exception.message") or exception.get("exception.type") or "an exception"
    events = tuple(event for event in span.events if event.name not in ("exception", "error"))
    is_kept = any(map(_OF_A_MODEL.match, span.attributes)) or any(
        e.name.startswith("gen_ai.") for e in events
    )
    if not is_kept:
        content = [span.attributes, *(event.fields for event in events)]
        is_kept = span.name.startswith("execute_tool ") or any(
            s.of == CALL for s in signs_in("", content, "")
        )
    return msgspec.structs.replace(
        span,
        attributes=(span.attributes or {"name": span.name}) if is_kept else {},
        events=events if is_kept else (),
        error=as_text(error) if error else None,
        unknown={key: value for key, value in rest.items() if key not in harmless},
        aside={key: value for key, value in rest.items() if key in harmless},
        is_cut=span.is_cut and is_kept,
    )


def described(
    kind: Json, input: Json, output: Json, model: Json = None, usage: Json = None
) -> dict[str, Json]:
    """What a tracer keeps in fields of its own, as OpenInference's attributes."""
    given = {"input.value": input, "output.value": output, "llm.model_name": model, USAGE: usage}
    return {"openinference.span.kind": kind} | {
        key: value for key, value in given.items() if value is not None
    }


def moment(value: Json) -> float:
    """A number in any unit, or a date in ISO form. 0 for none. Raises ValueError."""
    if not value or type(value) in (int, float):
        return value or 0
    if not isinstance(value, str):
        raise ValueError(f"{brief(value, 40)} is not a time")
    if value.isdecimal():
        return int(value)
    try:
        time = datetime.fromisoformat(value)
    except ValueError:
        raise ValueError(f"{brief(value, 40)} is not a time such as 2026-01-31T12:00:00Z") from None
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
