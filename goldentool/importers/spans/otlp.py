"""The spans in one export: OTLP JSON, Tempo's variant of it, or Jaeger's."""

from collections.abc import Iterator

from goldentool.core.accounting import Account, Fields, keys
from goldentool.core.signs import is_bad_state
from goldentool.core.values import Json, as_text, brief, json_or_text
from goldentool.importers.spans.span import FAILED, Span, SpanEvent, finished, moment
from goldentool.providers.calls import label

_RESOURCES = ("resourceSpans", "resource_spans", "batches", "resourceLogs", "resource_logs")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs", "scope_logs")
_AROUND = keys(
    "resourceMetrics resource scope instrumentationLibrary schemaUrl schema_url metrics status message total "
    "limit offset errors warnings processes traceID"
)
_IN_A_SPAN = keys(
    "kind flags traceState trace_state links droppedLinksCount dropped_links_count processID process "
    "warnings timeUnixNano time_unix_nano observedTimeUnixNano observed_time_unix_nano severityNumber "
    "severity_number severityText severity_text"
)
_DROPPED = (
    "droppedAttributesCount",
    "dropped_attributes_count",
    "droppedEventsCount",
    "dropped_events_count",
)


def is_export(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    if isinstance(value.get("data"), list):
        return all(isinstance(trace, dict) and "spans" in trace for trace in value["data"])
    if isinstance(value.get("spans"), list):
        return any(isinstance(span, dict) and "spanID" in span for span in value["spans"])
    return any(key in value for key in (*_RESOURCES, "resourceMetrics")) or is_export(value.get("trace"))


def read_spans(value: Json, account: Account, place: str = "$") -> Iterator[Span]:
    """Raises ValueError."""
    if not is_export(value):
        raise ValueError(
            "not an export of spans: it has no resourceSpans (OTLP), batches (Tempo) or data (Jaeger)"
        )
    export = account.fields(value, place)
    for inner, at in export.each("trace"):
        yield from read_spans(inner, account, at)
    for resource in _below(export, *_RESOURCES):
        for scope in _below(resource, *_SCOPES):
            yield from (_otlp_span(account.fields(*item)) for item in scope.each("spans"))
            records = (_log_record(account.fields(*item)) for item in scope.each("logRecords", "log_records"))
            yield from (record for record in records if record.trace_id)
    for trace in _below(export, "data"):
        yield from (_jaeger_span(account.fields(*item)) for item in trace.each("spans"))
    yield from (_jaeger_span(account.fields(*item)) for item in export.each("spans"))
    export.drop(_AROUND)
    export.close()


def _below(fields: Fields, *names: str) -> Iterator[Fields]:
    for item in fields.each(*names):
        yield (inner := fields.account.fields(*item))
        inner.drop(_AROUND)
        inner.close()


def required_id(fields: Fields, *names: str) -> str:
    if (found := label(fields.take(*names))) is None:
        raise ValueError(f"the span at {fields.place} has no {names[0]}")
    return found


def _otlp_span(fields: Fields) -> Span:
    status = fields.inner("status")
    code, message = status.word("code"), status.take("message")
    fields.rest |= {f"status.{key}": value for key, value in status.rest.items()}
    events = []
    for event in (fields.account.fields(*item) for item in fields.each("events")):
        name = as_text(event.take("name") or "")
        events.append(SpanEvent(name, _pairs(event, "attributes") | event.rest))
    span = Span(
        trace_id=required_id(fields, "traceId", "trace_id"),
        id=required_id(fields, "spanId", "span_id"),
        parent=label(fields.take("parentSpanId", "parent_span_id")),
        start=moment(fields.take("startTimeUnixNano", "start_time_unix_nano")),
        end=moment(fields.take("endTimeUnixNano", "end_time_unix_nano")),
        attributes=_pairs(fields, "attributes"),
        events=tuple(events),
        error=as_text(message or FAILED) if code in (2, "2") or is_bad_state(code) else None,
        name=as_text(fields.take("name") or ""),
        is_cut=any(fields.rest.get(key) not in (None, 0, "0") for key in _DROPPED),
    )
    fields.drop((*_IN_A_SPAN, *_DROPPED))
    return finished(span, fields, is_ok=code in (1, "1", "STATUS_CODE_OK"))


def _log_record(record: Fields) -> Span:
    attributes, body = _pairs(record, "attributes"), _value(record.take("body"), record.account)
    if isinstance(body, str):
        body = json_or_text(body)
    name = as_text(record.take("eventName", "event_name") or attributes.get("event.name", ""))
    ids = (label(record.take(*names)) or "" for names in (("traceId", "trace_id"), ("spanId", "span_id")))
    event = SpanEvent(name, attributes | (body if isinstance(body, dict) else {}))
    record.drop((*_IN_A_SPAN, *_DROPPED))
    span = finished(Span(next(ids), next(ids), events=(event,)), record, is_ok=True)
    if span.events and not span.trace_id:
        record.account.unknown(name or "logRecords", event.fields, record.place)
    return Span(span.trace_id, span.id, events=span.events, unknown=span.unknown)


def _jaeger_span(fields: Fields) -> Span:
    tags = _pairs(fields, "tags")
    logs = [_pairs(fields.account.fields(*item), "fields") for item in fields.each("logs")]
    parents = [fields.account.fields(*item).take("spanID") for item in fields.each("references")]
    state, message = tags.pop("otel.status_code", None), tags.pop("otel.status_description", None)
    failed = tags.pop("error", None) in (True, "true") or state == "ERROR"
    start = moment(fields.take("startTime"))
    span = Span(
        trace_id=required_id(fields, "traceID"),
        id=required_id(fields, "spanID"),
        parent=label(parents[0] if parents else fields.take("parentSpanID")),
        start=start,
        end=start + moment(fields.take("duration")),
        attributes=tags,
        events=tuple(SpanEvent(as_text(log.pop("event", "")), log) for log in logs),
        error=as_text(message or tags.get("error.type") or FAILED) if failed else None,
        name=as_text(fields.take("operationName") or ""),
    )
    fields.drop(_IN_A_SPAN)
    return finished(span, fields, is_ok=state == "OK")


def _pairs(fields: Fields, key: str) -> dict[str, Json]:
    found = {}
    for pair, place in fields.each(key):
        if not isinstance(pair, dict) or not isinstance(pair.get("key"), str):
            raise ValueError(f"expected a key and a value at {place}, found {brief(pair, 40)}")
        if not pair.keys() <= {"key", "value", "type"}:
            fields.rest |= {name: item for name, item in pair.items() if name not in ("key", "value", "type")}
        found[pair["key"]] = _value(pair.get("value"), fields.account)
    return found


def _value(value: Json, account: Account) -> Json:
    if not isinstance(value, dict) or len(value) > 1:
        return value
    kind, inner = next(iter(value.items()), ("", None))
    kind = kind.replace("_v", "V")
    if kind == "intValue" and isinstance(inner, str):  # OTLP writes 64-bit numbers as text
        return int(inner)
    if kind not in ("arrayValue", "kvlistValue") or not isinstance(inner, dict) or inner.keys() - {"values"}:
        return inner if kind.endswith("Value") or not kind else value
    values = account.fields(inner, kind)
    if kind == "arrayValue":
        return [_value(item, account) for item, _ in values.each("values")]
    return _pairs(values, "values") | values.rest
