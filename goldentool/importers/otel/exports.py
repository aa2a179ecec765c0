"""The spans in one export: OTLP JSON, Tempo's variant of it, or Jaeger's."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from goldentool.core.values import Json, as_text, json_or_text
from goldentool.importers.otel.span import Span, SpanEvent


class _Pair(Struct):
    key: str
    value: Json = None


class _Status(Struct):
    code: int | str = 0
    message: str = ""


class _Event(Struct):
    name: str = ""
    attributes: list[_Pair] | None = None


class _OtlpSpan(Struct, rename="camel"):
    trace_id: str
    span_id: str
    parent_span_id: str | None = None
    start_time_unix_nano: int | float = 0
    end_time_unix_nano: int | float = 0
    attributes: list[_Pair] | None = None
    events: list[_Event] | None = None
    status: _Status | None = None


class _LogRecord(Struct, rename="camel"):
    trace_id: str = ""
    span_id: str = ""
    event_name: str = ""
    attributes: list[_Pair] | None = None
    body: Json = None


class _Scope(Struct, rename="camel"):
    spans: list[_OtlpSpan] = []
    log_records: list[_LogRecord] = []


class _Resource(Struct, rename="camel"):
    scope_spans: list[_Scope] = []
    instrumentation_library_spans: list[_Scope] = []
    scope_logs: list[_Scope] = []


class _Reference(Struct):
    spanID: str


class _Log(Struct):
    fields: list[_Pair] | None = None


class _JaegerSpan(Struct):
    traceID: str
    spanID: str
    references: list[_Reference] | None = None
    startTime: int = 0
    duration: int = 0
    tags: list[_Pair] | None = None
    logs: list[_Log] | None = None


class _JaegerTrace(Struct):
    spans: list[_JaegerSpan]


class _Export(Struct, rename="camel"):
    resource_spans: list[_Resource] = []
    resource_logs: list[_Resource] = []
    batches: list[_Resource] = []
    data: list[_JaegerTrace] = []
    spans: list[_JaegerSpan] = []
    trace: "_Export | None" = None


def is_export(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    if isinstance(value.get("data"), list):
        return all(isinstance(trace, dict) and "spans" in trace for trace in value["data"])
    keys = ("resourceSpans", "resourceLogs", "resourceMetrics", "batches", "spans")
    return any(key in value for key in keys) or is_export(value.get("trace"))


def read_spans(value: Json) -> list[Span]:
    """Raises ValueError."""
    if not is_export(value):
        raise ValueError(
            "not an export of spans: it has no resourceSpans (OTLP), batches (Tempo) or data (Jaeger)"
        )
    try:
        # Not strict, since OTLP writes 64-bit numbers as text.
        return list(_spans(msgspec.convert(value, _Export, strict=False)))
    except msgspec.ValidationError as error:
        raise ValueError(f"not a valid export of spans: {error}") from None


def _spans(export: _Export) -> Iterator[Span]:
    if export.trace:
        yield from _spans(export.trace)
    for resource in export.resource_spans + export.batches + export.resource_logs:
        for scope in resource.scope_spans + resource.instrumentation_library_spans + resource.scope_logs:
            yield from map(_otlp_span, scope.spans)
            yield from (_log_record(record) for record in scope.log_records if record.trace_id)
    for trace in (*export.data, _JaegerTrace(export.spans)):
        yield from map(_jaeger_span, trace.spans)


def _otlp_span(span: _OtlpSpan) -> Span:
    attributes, status = _otlp_pairs(span.attributes), span.status or _Status()
    failed = status.code in (2, "2", "STATUS_CODE_ERROR")
    events = _gen_ai_events([SpanEvent(e.name, _otlp_pairs(e.attributes)) for e in span.events or ()])
    ids = span.trace_id, span.span_id, span.parent_span_id
    error = _error(failed, status.message, attributes)
    return Span(*ids, span.start_time_unix_nano, span.end_time_unix_nano, _gen_ai(attributes), events, error)


def _log_record(record: _LogRecord) -> Span:
    fields, body = _otlp_pairs(record.attributes), _otlp_value(record.body)
    if isinstance(body, str):
        body = json_or_text(body)
    name = record.event_name or as_text(fields.get("event.name", ""))
    event = SpanEvent(name, fields | body if isinstance(body, dict) else fields)
    return Span(record.trace_id, record.span_id, events=_gen_ai_events([event]))


def _jaeger_span(span: _JaegerSpan) -> Span:
    tags = {pair.key: pair.value for pair in span.tags or ()}
    logs = [{pair.key: pair.value for pair in log.fields or ()} for log in span.logs or ()]
    failed = tags.get("error") in (True, "true") or tags.get("otel.status_code") == "ERROR"
    events = _gen_ai_events([SpanEvent(as_text(fields.get("event", "")), fields) for fields in logs])
    ids = span.traceID, span.spanID, span.references[0].spanID if span.references else None
    error = _error(failed, tags.get("otel.status_description"), tags)
    return Span(*ids, span.startTime, span.startTime + span.duration, _gen_ai(tags), events, error)


def _error(failed: bool, message: Json, attributes: dict[str, Json]) -> str | None:
    if failed or attributes.get("error.type"):
        return as_text(message or attributes.get("error.type") or "the span ended with an error")
    return None


def _gen_ai(attributes: dict[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in attributes.items() if key.startswith("gen_ai.")}


def _gen_ai_events(events: list[SpanEvent]) -> tuple[SpanEvent, ...]:
    return tuple(event for event in events if event.name.startswith("gen_ai."))


def _otlp_pairs(pairs: list[_Pair] | None) -> dict[str, Json]:
    return {pair.key: _otlp_value(pair.value) for pair in pairs or ()}


def _otlp_value(value: Json) -> Json:
    if not isinstance(value, dict):
        return value
    kind, inner = next(iter(value.items()), ("", None))
    if kind == "intValue":
        return msgspec.convert(inner, int, strict=False)
    if kind not in ("arrayValue", "kvlistValue"):
        return inner
    values = msgspec.convert(inner, dict[str, list[Json]]).get("values", [])
    if kind == "arrayValue":
        return [_otlp_value(item) for item in values]
    return _otlp_pairs(msgspec.convert(values, list[_Pair]))
