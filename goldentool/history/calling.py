"""Making runs that no fixture judges: by calling a target, or from production traces."""

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.core import clock
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.recording import Recording
from goldentool.core.report import Usage
from goldentool.core.run import RawRun
from goldentool.core.values import Json, to_json
from goldentool.importers.reading import RunFile
from goldentool.recording.mode import Mode
from goldentool.redaction.redactor import Redactor
from goldentool.redaction.runs import raw_values, redacted, redactor_for, text_of
from goldentool.redaction.sensitive import is_synthetic
from goldentool.runner.batch_runner import BatchRunner
from goldentool.runner.finishing import raw_run
from goldentool.runner.progress import Progress
from goldentool.runner.saving import ResultWriter
from goldentool.store.datasets import Datasets
from goldentool.store.project import Project
from goldentool.store.runs import Runs


def _redact(
    redactor: Redactor, raw: RawRun, documents: dict[str, bytes], keep_examples: bool
) -> tuple[RawRun, dict[str, bytes]]:
    texts = {name: text for name, data in documents.items() if (text := text_of(data)) is not None}
    given = to_json([raw.input, texts]) if keep_examples else ""
    values = [*raw_values(raw), *texts.values()]
    found = redactor.scan(values, lambda text: is_synthetic(text) and text in given)
    clean = {name: found.apply(text).encode() for name, text in texts.items()}
    return redacted(raw, found), documents | clean


def call_and_keep(
    project: Project,
    ruleset: str,
    input: Json,
    documents: dict[str, bytes],
    pins: list[str],
    max_calls: int | None,
    progress: Progress,
) -> tuple[RawRun, Usage | None]:
    suite = project.work_tree(hide_ignored=False)
    datasets = {pin.partition("@")[0]: Datasets(suite).pin(pin) for pin in pins}
    with BatchRunner(project, suite.config, Mode.RENEW, max_calls, progress=progress) as runner:
        content, execution = runner.call(ruleset, FixtureFile(input=input, datasets=datasets), documents)
    for address in execution.unrecorded:
        progress.announce(
            f"the connection to {address} was not recorded; to replay, list it under network.allow"
        )
    raw = raw_run(content.job, execution, str(execution.error) if execution.error else None, True)
    raw = replace(raw, documents=tuple(documents))
    raw, documents = _redact(runner.resources.redactor, raw, documents, keep_examples=True)
    writer = ResultWriter(project, suite.config, "call", live=True)
    writer.keep(0, raw, documents)
    writer.close()
    return raw, runner.usage


def import_traces(project: Project, ruleset: str, file: RunFile, warnings: list[str]) -> list[str]:
    """All of the file, or none. Returns the new runs' ids, in the file's order."""
    suite = project.work_tree(hide_ignored=False)
    config, codes = suite.config, suite.ruleset(ruleset).failure_codes
    redactor, writer = redactor_for(project, config), ResultWriter(project, config, "import")
    ids: list[str] = []
    is_sealed = suite.ruleset(ruleset).seal is not None
    try:
        for trace in file.read(warnings):
            outcome, error = trace.outcome, trace.outcome.error
            if outcome.failure and outcome.failure not in codes:
                error = f"it failed with {outcome.failure}, which is not in the ruleset's failure_codes"
            elif outcome.output is UNSET and not outcome.failure:
                error = error or "it has neither an output nor a failure"
            raw = RawRun(clock.new_id(5), ruleset, None, outcome, trace.input, error=error)
            raw = replace(raw, made_elsewhere=True, trace_id=trace.id)
            if calls := [call for call in trace.calls if is_sealed or call.role != "world"]:
                raw = replace(raw, recording=Recording.fold(calls))
            redactor.secrets.update(trace.secrets)
            ids.append(raw.id)
            writer.keep(len(ids), _redact(redactor, raw, {}, keep_examples=False)[0])
    except (GoldenError, OSError, KeyboardInterrupt):
        Runs(project).remove(ids)
        writer.discard()
        raise
    writer.close()
    return ids
