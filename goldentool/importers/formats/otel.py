"""OpenTelemetry's exports: OTLP JSON, Tempo's and Jaeger's."""

from collections.abc import Iterable

from goldentool.core.accounting import Account
from goldentool.core.values import Json
from goldentool.importers.run_shapes import is_run
from goldentool.importers.spans.gathering import SpanFormat
from goldentool.importers.spans.otlp import is_export, read_spans
from goldentool.importers.spans.span import Span


class OtelRuns(SpanFormat, frozen=True):
    def claims(self, value: dict[str, Json]) -> bool:
        return is_export(value) and not is_run(value)

    def spans_in(self, value: Json, account: Account) -> Iterable[Span]:
        return read_spans(value, account)
