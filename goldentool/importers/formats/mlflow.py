"""MLflow's traces, as `Trace.to_json` writes them, in the schemas of MLflow 2 and 3."""

from collections.abc import Iterator

from msgspec.structs import replace

from goldentool.core.accounting import Account, keys
from goldentool.core.signs import is_bad_state
from goldentool.core.values import Json
from goldentool.importers.spans.content import parsed
from goldentool.importers.spans.gathering import SpanFormat
from goldentool.importers.spans.otlp import required_id
from goldentool.importers.spans.plain import plain_span
from goldentool.importers.spans.span import UNFINISHED, Span, described, finished

_BESIDE_THE_POINT = keys(
    "trace_location experiment_id request_time timestamp_ms execution_duration execution_duration_ms "
    "execution_time_ms trace_metadata request_metadata client_request_id request_preview response_preview"
)


class MlflowTraces(SpanFormat, frozen=True):
    def claims(self, value: dict[str, Json]) -> bool:
        info = value.get("info")
        return (
            isinstance(info, dict)
            and "data" in value
            and not info.keys().isdisjoint(("trace_id", "request_id"))
        )

    def spans_in(self, value: Json, account: Account) -> Iterator[Span]:
        trace = account.fields(value, "$")
        info, data = trace.inner("info"), trace.inner("data")
        trace_id = required_id(info, "trace_id", "request_id")
        spans = [plain_span(account.fields(*item)) for item in data.each("spans")]
        for span in spans:
            # Each attribute is JSON in a text.
            attributes = {key: parsed(item) for key, item in span.attributes.items()}
            yield replace(span, trace_id=trace_id, attributes=attributes)
        state, error = info.word("state", "status"), None
        if state == "IN_PROGRESS":
            error = UNFINISHED
        elif is_bad_state(state) and not any(span.error and not span.parent for span in spans):
            error = f"the trace ended as {state}"
        if info.take("assessments") and account.wants_expectations:
            account.note("assessments", "assessments are left out; the trace's own answer is the expectation")
        info.drop(_BESIDE_THE_POINT)
        given = described("trace", data.take("request"), data.take("response"))
        info.rest |= data.rest | trace.rest
        yield finished(Span(trace_id, "", attributes=given, error=error, is_summary=True), info, ["tags"])
