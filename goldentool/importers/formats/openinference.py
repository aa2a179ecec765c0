"""Spans one to a value, as Phoenix exports them and OpenTelemetry's console exporter prints them."""

from collections.abc import Iterable

from goldentool.core.accounting import Account
from goldentool.core.values import Json
from goldentool.importers.spans.gathering import SpanFormat
from goldentool.importers.spans.plain import plain_span
from goldentool.importers.spans.span import Span


class PlainSpans(SpanFormat, frozen=True):
    def claims(self, value: dict[str, Json]) -> bool:
        context = value.get("context")
        has_id = "span_id" in value or "context.span_id" in value
        has_id = has_id or (isinstance(context, dict) and "span_id" in context)
        return has_id and any(key.startswith("attributes") for key in value)

    def spans_in(self, value: Json, account: Account) -> Iterable[Span]:
        return [plain_span(account.fields(value, "$"))]
