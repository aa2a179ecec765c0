"""A span with its attributes as an object, as Phoenix, MLflow and OpenTelemetry's SDKs write it."""

import re
from collections.abc import Iterator

from goldentool.core.accounting import Fields, keys
from goldentool.core.signs import is_bad_state
from goldentool.core.values import Json, as_text, json_or_text
from goldentool.importers.spans.otlp import required_id
from goldentool.importers.spans.span import FAILED, Span, SpanEvent, finished, moment
from goldentool.providers.calls import label

_BESIDE_THE_POINT = keys(
    "id kind links resource trace_state traceState instrumentation_scope context.trace_state"
)
_NESTED = re.compile(r"(openinference|gen_ai)(\.\w+)?|input|output|tool|llm|llm\.(in|out)put_messages.*")


def plain_span(fields: Fields) -> Span:
    """Raises ValueError."""
    account = fields.account
    for key in ("context", "status"):
        if isinstance(fields.rest.get(key), dict):
            fields.rest |= {f"{key}.{name}": value for name, value in fields.take(key).items()}
    code = fields.word("status.status_code", "status.code", "status_code", "status")
    message = fields.take("status.description", "status.message", "status_message")
    if isinstance(fields.rest.get("attributes"), str):
        fields.rest["attributes"] = json_or_text(fields.rest["attributes"])
    given = fields.inner("attributes").rest
    # A data frame has a column for each attribute.
    for key in [key for key in fields.rest if key.startswith("attributes.")]:
        given[key.removeprefix("attributes.")] = fields.take(key)
    if kind := fields.take("span_kind"):
        given.setdefault("openinference.span.kind", kind)
    events = []
    for event in (account.fields(*item) for item in fields.each("events")):
        name, attributes = as_text(event.take("name") or ""), event.inner("attributes").rest
        events.append(SpanEvent(name, attributes | event.rest))
    parent = label(fields.take("parent_id", "parent_span_id"))
    span = Span(
        trace_id=required_id(fields, "context.trace_id", "trace_id").removeprefix("0x"),
        id=required_id(fields, "context.span_id", "span_id"),
        parent=parent,
        start=moment(fields.take("start_time", "start_time_unix_nano", "start_time_ns")),
        end=moment(fields.take("end_time", "end_time_unix_nano", "end_time_ns")),
        attributes={key: item for name, value in given.items() for key, item in _flat(name, value)},
        events=tuple(events),
        error=as_text(message or FAILED) if code == 2 or is_bad_state(code) else None,
        name=as_text(fields.take("name") or ""),
    )
    fields.drop(_BESIDE_THE_POINT)
    return finished(span, fields, is_ok=code in ("OK", "STATUS_CODE_OK"))


def _flat(key: str, value: Json) -> Iterator[tuple[str, Json]]:
    if isinstance(value, dict | list) and _NESTED.fullmatch(key) and not key.endswith("arguments"):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flat(f"{key}.{name}", item)
    elif value is not None:
        yield key, value
