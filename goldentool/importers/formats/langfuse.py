"""Langfuse's traces, as its page and its API give them, or their observations one by one."""

from collections.abc import Iterator

from msgspec.structs import replace

from goldentool.core.accounting import Account, Fields, keys
from goldentool.core.signs import is_bad_state
from goldentool.core.values import Json, as_text
from goldentool.importers.spans.gathering import SpanFormat
from goldentool.importers.spans.otlp import required_id
from goldentool.importers.spans.span import UNFINISHED, Span, described, finished, moment
from goldentool.importers.spans.steps import decoded
from goldentool.providers.calls import label

_BESIDE_THE_POINT = keys(
    "projectid name timestamp environment tags bookmarked release version userid sessionid public createdat "
    "updatedat scores corrections latency htmlpath externalid internalmodelid internalmodel modelid "
    "modelparameters completionstarttime promptid promptname promptversion timetofirsttoken usage unit "
    "usagedetails providedusagedetails costdetails providedcostdetails inputcost outputcost totalcost "
    "calculatedinputcost calculatedoutputcost calculatedtotalcost inputprice outputprice totalprice "
    "inputusage outputusage totalusage prompttokens completiontokens totaltokens usagepricingtierid "
    "usagepricingtiername tooldefinitions tracename tracetags tracetimestamp"
)
_TIMED = ("SPAN", "GENERATION", "AGENT", "CHAIN")
_TYPES = (*_TIMED, "TOOL", "EVENT", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL")


def _is_observation(value: Json) -> bool:
    if not isinstance(value, dict) or value.get("type") not in _TYPES:
        return False
    return value.keys() >= {"traceId", "startTime"} or value.keys() >= {"trace_id", "start_time"}


class LangfuseTraces(SpanFormat, frozen=True):
    def claims(self, value: dict[str, Json]) -> bool:
        listed = value.get("observations")
        if isinstance(listed, list) and any(isinstance(o, dict) and o.get("type") in _TYPES for o in listed):
            return "tools" not in value and "messages" not in value
        trace = value["trace"] if isinstance(value.get("trace"), dict) else value
        is_trace = trace.keys() & {"htmlPath", "html_path", "bookmarked"} and "id" in trace
        return bool(is_trace) or _is_observation(value)

    def spans_in(self, value: Json, account: Account) -> Iterator[Span]:
        outer = account.fields(value, "$")
        if _is_observation(value):
            yield _observation(outer, None)
            return
        trace = outer.inner("trace") if "trace" in value else outer
        listed = outer.each("observations")
        whole = {label(item.get("id")) for item, _ in listed if isinstance(item, dict)}
        # The page's download lists each observation twice, the first time without its content.
        inner = trace.each("observations")
        listed += [
            pair for pair in inner if not isinstance(pair[0], dict) or label(pair[0].get("id")) not in whole
        ]
        trace_id = label(trace.take("id"))
        spans = [
            _observation(account.fields(*pair), trace_id) for pair in listed if not isinstance(pair[0], str)
        ]
        yield from spans
        if trace_id or not spans:
            given = described("trace", trace.take("input"), trace.take("output"))
            trace.rest |= outer.rest
            summary = Span(trace_id or required_id(trace, "id"), "", attributes=given, is_summary=True)
            yield _closed(summary, trace, is_cut=len(spans) < len(listed))
        else:
            outer.close()


def _observation(fields: Fields, trace_id: str | None) -> Span:
    own_trace = label(fields.take("traceId", "trace_id"))
    kind, metadata = fields.take("type"), decoded(fields.rest.get("metadata"))
    attributes = decoded(metadata.get("attributes")) if isinstance(metadata, dict) else None
    if isinstance(attributes, dict):
        fields.rest["metadata"] = {key: item for key, item in metadata.items() if key != "attributes"}
    else:
        attributes = {}
    input, output = (None if (v := fields.take(key)) == "{}" else v for key in ("input", "output"))
    model = fields.take("model", "providedModelName", "provided_model_name")
    usage = next(filter(None, map(fields.rest.get, ("usageDetails", "usage_details", "usage"))), None)
    level, message = fields.word("level"), fields.take("statusMessage", "status_message")
    is_open = kind in _TIMED and fields.rest.get("endTime", fields.rest.get("end_time", 0)) is None
    parent = label(fields.take("parentObservationId", "parent_observation_id"))
    error = as_text(message or f"its level is {level}") if is_bad_state(level) else None
    start = moment(fields.take("startTime", "start_time"))
    own_kind = attributes.get("openinference.span.kind", kind)
    span = Span(
        trace_id=trace_id or own_trace or required_id(fields, "traceId"),
        id=required_id(fields, "id"),
        parent=parent,
        start=start,
        end=moment(fields.take("endTime", "end_time")) or start,
        attributes=attributes
        | described(own_kind, input, output, model, usage)
        | {"langfuse.observation.type": kind},
        error=error or (UNFINISHED if is_open and output is None else None),
        name=as_text(fields.take("name") or ""),
    )
    if fields.rest.get("toolCallNames"):  # the list beside it has the same calls, without their names
        fields.drop(["toolCalls"])
    return _closed(span, fields)


def _closed(span: Span, fields: Fields, is_cut: bool = False) -> Span:
    fields.drop([key for key in fields.rest if key.replace("_", "").lower() in _BESIDE_THE_POINT])
    return finished(replace(span, is_cut=is_cut), fields, ("metadata", "toolCallNames"))
