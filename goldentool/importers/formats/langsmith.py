"""LangSmith's runs, as a tree or one by one, and the examples of its datasets."""

from collections.abc import Iterator
from itertools import chain

from goldentool.core.accounting import Account, Fields, keys
from goldentool.core.errors import faults_of
from goldentool.core.outcome import Trace
from goldentool.core.signs import is_bad_state, says_error
from goldentool.core.values import Json, as_text
from goldentool.importers.built_in import Entry, Reading
from goldentool.importers.run_shapes import to_trace
from goldentool.importers.spans.gathering import SpanFormat
from goldentool.importers.spans.otlp import required_id
from goldentool.importers.spans.span import UNFINISHED, Span, described, finished, moment
from goldentool.providers.calls import label

_BESIDE_THE_POINT = keys(
    "serialized session_id session_name reference_example_id reference_dataset_id manifest_id manifest_s3_id "
    "app_path feedback_stats first_token_time in_dataset share_token price_model_id attachments tags "
    "prompt_tokens completion_tokens total_tokens prompt_token_details completion_token_details prompt_cost "
    "completion_cost total_cost prompt_cost_details completion_cost_details execution_order thread_id "
    "child_execution_order inputs_preview outputs_preview inputs_s3_urls outputs_s3_urls s3_urls ttl_seconds "
    "trace_tier trace_upgrade trace_first_received_at trace_min_start_time trace_max_start_time "
    "last_queued_at dangerously_allow_filesystem latency url dataset_id created_at modified_at source_run_id "
    "split"
)


def _is_example(value: Json) -> bool:
    return isinstance(value, dict) and "inputs" in value and "run_type" not in value


class LangSmithRuns(SpanFormat, frozen=True):
    def claims(self, value: dict[str, Json]) -> bool:
        return ("run_type" in value and "id" in value) or (
            value.keys() >= {"inputs", "outputs"} and "input" not in value
        )

    def runs(self, entries: Iterator[Entry], reading: Reading) -> Iterator[Trace]:
        first = next(entries)
        if not _is_example(first[2]):
            yield from super().runs(chain([first], entries), reading)
            return
        for line, where, value in chain([first], entries):
            with faults_of(reading.path, line, where):
                trace = _example(reading.account.fields(value, "$"), line)
            yield trace

    def spans_in(self, value: Json, account: Account) -> Iterator[Span]:
        return _spans(account.fields(value, "$"), None)


def _example(example: Fields, line: int) -> Trace:
    example.drop(_BESIDE_THE_POINT)
    example.account.harmless("metadata", example.take("metadata"), "$.metadata")
    run = {"input": _bare(example.take("inputs"), "input")}
    if (output := _bare(example.take("outputs"), "output")) is not None:
        run["output"] = output
    return to_trace(example.rest | run, line, example.account)


def _bare(value: Json, key: str) -> Json:
    """LangSmith wraps what is not an object."""
    return value[key] if isinstance(value, dict) and value.keys() == {key} else value


def _spans(run: Fields, parent: Span | None) -> Iterator[Span]:
    id, given_parent = required_id(run, "id"), label(run.take("parent_run_id"))
    above = [item for item, _ in run.each("parent_run_ids")]
    root = as_text(run.take("dotted_order") or "").partition(".")[0].partition("Z")[2]
    trace_id = label(run.take("trace_id")) or root or label(above[0] if above else given_parent) or id
    extra = run.rest.get("extra")
    metadata = extra.get("metadata") if isinstance(extra, dict) else None
    model = metadata.get("ls_model_name") if isinstance(metadata, dict) else None
    error, status, output = run.take("error"), run.word("status"), _bare(run.take("outputs"), "output")
    if not says_error(error):
        is_open = status in ("pending", "running") or (not run.rest.get("end_time", 1) and not output)
        error = f"it ended as {status}" if is_bad_state(status) else UNFINISHED if is_open else None
    usage = {
        key: run.rest[key] for key in ("prompt_tokens", "completion_tokens") if run.rest.get(key)
    } or None
    children, start = run.each("child_runs"), moment(run.take("start_time"))
    span = Span(
        trace_id=parent.trace_id if parent else trace_id,
        id=id,
        parent=parent.id if parent else given_parent,
        start=start,
        end=moment(run.take("end_time")) or start,
        attributes=described(run.take("run_type"), _bare(run.take("inputs"), "input"), output, model, usage),
        error=as_text(error) if error else None,
        name=as_text(run.take("name") or ""),
        children=tuple(
            filter(None, (label(i) for i, _ in run.each("child_run_ids", "direct_child_run_ids")))
        ),
    )
    run.drop(_BESIDE_THE_POINT)
    # A stream's pieces are put together in the output.
    events = (event for event, _ in run.each("events"))
    run.rest["events"] = [e for e in events if not isinstance(e, dict) or e.get("name") != "new_token"]
    yield finished(span, run, ("extra", "events", "metadata"))
    for child in children:
        yield from _spans(run.account.fields(*child), span)
