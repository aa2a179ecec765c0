"""Runs as redacted traces, for a host that is to have none of the application's secrets."""

from collections.abc import Iterator

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core.errors import GoldenError
from goldentool.core.outcome import Trace
from goldentool.core.plain import some_of
from goldentool.core.run import RawRun
from goldentool.core.values import Json, to_json
from goldentool.history.catalogue import Catalogue
from goldentool.importers.reading import RunFile
from goldentool.redaction.redactor import Redactor
from goldentool.redaction.runs import raw_values, redacted, redactor_for
from goldentool.runner.selection import parse_selector, select
from goldentool.store.project import Project


def exported(project: Project, selector: str, file: RunFile | None, warnings: list[str]) -> Iterator[str]:
    """JSON Lines, of the file's traces or else of the last batch's runs."""
    groups = select(project, [selector], allow_empty=True)
    if len(groups) != 1:
        raise GoldenError(f"{selector!r} names several rulesets; name one")
    redactor = redactor_for(project, project.work_tree().config)
    for trace in file.read(warnings) if file else _last_batch(project, selector, warnings):
        yield to_json(_written(_redacted(trace, redactor)))


def _last_batch(project: Project, text: str, warnings: list[str]) -> list[Trace]:
    catalogue, selector = Catalogue(project), parse_selector(project, text)
    batch = catalogue.results.batch()
    rows = [row for row in catalogue.results.of_batch(batch.id) if selector.covers(row.subject)]
    # An export is out of an erasure's reach.
    if private := list(dict.fromkeys(row.label for row in rows if row.derives_from)):
        warnings.append(f"not exported, since they were saved from real runs: {some_of(private, 10)}")
    if not batch.finished:
        warnings.append("the last batch was interrupted, so some of its runs may be missing")
    traces = []
    for row in (row for row in rows if not row.derives_from):
        if (raw := catalogue.runs.load(row.id)) is None:
            raise GoldenError(f"the last run of {row.label} was purged; make another with: goldentool run")
        outcome = raw.outcome
        if outcome.output is UNSET and not outcome.failure:
            outcome = replace(outcome, error=outcome.error or raw.error)
        name = f"{row.fixture}#{row.draw}" if row.draw else row.fixture
        traces.append(Trace(0, name, raw.input, outcome, models=tuple(row.models.splitlines())))
    if not traces:
        cause = "; those of fixtures that were saved from real runs stay here" if private else ""
        raise GoldenError(f"the last batch has no run of {text} to export{cause}")
    return traces


def _redacted(trace: Trace, redactor: Redactor) -> Trace:
    """A stored run kept its fixture's own values, and a trace keeps none."""
    raw = RawRun("", "", None, trace.outcome, trace.input, trace_id=trace.id)
    raw = redacted(raw, redactor.scan(raw_values(raw)))
    return replace(trace, id=raw.trace_id, input=raw.input, outcome=raw.outcome)


def _written(trace: Trace) -> dict[str, Json]:
    outcome = trace.outcome
    # Beside `goal` and `final`, no `tools` would read as no calls.
    is_agents = trace.has_goal and outcome.tools is not None and outcome.output is not UNSET
    given, answer = ("goal", "final") if is_agents else ("input", "output")
    if outcome.unread.tools:
        ending = {"error": outcome.why_tools_unseen}
    elif outcome.failure:
        ending = {"failure": outcome.failure}
    elif outcome.output is UNSET:
        ending = {"error": outcome.error or "it has neither an output nor a failure"}
    else:
        ending = {answer: outcome.output}
    calls = outcome.tools and [call.plain() | {"args": call.args} for call in outcome.tools]
    parts = {
        "id": trace.id or f"line {trace.line}",
        given: trace.input,
        **ending,
        "tools": UNSET if calls is None else calls,
        "models": list(trace.models) or UNSET,
    }
    return {key: part for key, part in parts.items() if part is not UNSET}
