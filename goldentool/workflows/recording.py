"""Recording model calls into fixtures."""

from dataclasses import replace as with_options
from typing import NamedTuple

from msgspec.structs import replace

from goldentool.model.errors import GoldenError, Refused
from goldentool.model.layout import Subject
from goldentool.model.recording import Call
from goldentool.model.report import Report
from goldentool.model.run import Finished, RawRun
from goldentool.running.mode import Mode
from goldentool.running.models.pinning import match
from goldentool.store.project import Project
from goldentool.store.results import Results
from goldentool.store.runs import Runs
from goldentool.workflows.editor import Editor, Written, editing, require_rationale
from goldentool.workflows.run import Options, Progress, run_batch
from goldentool.workflows.selection import Group, working


class Recorded(NamedTuple):
    written: Written
    report: Report


def record(
    project: Project, groups: list[Group], options: Options, again: bool, rationale: str, progress: Progress
) -> Recorded:
    """What was paid for is kept: a fixture's error, or Ctrl-C, loses no other fixture's calls."""
    require_rationale(rationale)
    subjects, before = working(groups), Editor(project)
    before.ledger.cover(subjects)
    _ = before.author
    for subject in subjects:
        before.require_editable(subject)
    raws: list[RawRun] = []

    def collect(finished: Finished) -> None:
        if finished.result.status != "erased":
            raws.append(finished.raw)

    options = with_options(options, mode=Mode.LIVE if again else Mode.FILL, kind="record")
    report = run_batch(project, groups, options, progress, collect)
    with editing(project, rationale) as editor:
        _keep(editor, raws, again, report.batch)
    return Recorded(editor.written, report)


def record_from_batch(
    project: Project, groups: list[Group], batch_name: str | None, rationale: str
) -> Written:
    """Keep the exchanges of a live batch that was looked at already, and call nobody."""
    subjects, results, runs = set(working(groups)), Results(project), Runs(project)
    kinds = ("run", "sample", "record")
    live = (batch for batch in results.batches(kinds, 1000) if batch.live)
    batch = results.batch(batch_name, kinds) if batch_name else next(live, None)
    if batch is None or not batch.live:
        raise GoldenError("there is no live batch to keep; make one with: goldentool run --live")
    raws = []
    for row in results.of_batch(batch.id):
        if Subject(row.ruleset, row.fixture or "") in subjects and row.status != "erased":
            if (raw := runs.load(row.id)) is None:
                raise GoldenError(f"the raw content of the batch {batch.id} was purged")
            raws += [raw] if raw.frozen_version is None else []
    if not raws:
        raise GoldenError(f"the batch {batch.id} ran none of these fixtures")
    with editing(project, rationale) as editor:
        if not _keep(editor, raws, True, batch.id):
            raise Refused("nothing was kept:\n" + "\n".join(editor.written.warnings[:10]))
    return editor.written


def _keep(editor: Editor, raws: list[RawRun], replacing: bool, batch: str) -> int:
    """Returns how many fixtures had runs that could be kept."""
    by_subject: dict[Subject, list[RawRun]] = {}
    for raw in sorted(raws, key=lambda raw: raw.draw):
        by_subject.setdefault(Subject(raw.ruleset, raw.fixture or ""), []).append(raw)
    editor.ledger.cover(by_subject)
    usable = 0
    for subject, draws in by_subject.items():
        good = [raw for raw in draws if not raw.error]
        if not good or (replacing and len(good) < len(draws)):
            editor.written.warnings.append(f"{subject.label} was not recorded: its run ended in an error")
        elif any(raw.digest != editor.ledger.digest(subject) for raw in good):
            editor.written.warnings.append(
                f"{subject.label} was not recorded: it has changed since the batch {batch}"
            )
        else:
            usable += 1
            _put(editor, subject, good, replacing)
    return usable


def _put(editor: Editor, subject: Subject, draws: list[RawRun], replacing: bool) -> None:
    volatile = editor.suite.ruleset(subject.ruleset).requests
    old = editor.content.calls(subject, editor.suite.fixture(subject))
    made = [call for raw in draws if raw.recording for call in raw.recording.unfold()]
    if replacing:
        # Outputs from elsewhere say nothing about the target's own calls.
        calls = [call for call in old if call.role == "target" and draws[0].made_elsewhere] + made
    else:
        unclaimed, calls = list(old), list(old)
        for call in made:
            twin = next(
                (c for c in unclaimed if _is_same(c, call) and match(c, call, volatile) is not None), None
            )
            if twin is None:
                calls.append(call)
            elif twin.role == "target":
                unclaimed.remove(twin)
    if calls == old:
        return
    value, reply = editor.fixture_value(subject), draws[0].outcome.reply
    expect = value.get("expect")
    if reply and expect and "reply" not in expect:
        # An approved output came from a reply that ran to its end, so a cut one is not what is expected.
        ended = reply.finish_reason in ("stop", "tool_calls")
        expect["reply"] = (reply if ended else replace(reply, finish_reason="stop")).plain()
    editor.put_fixture(subject, value, "record", calls=calls)


def _is_same(recorded: Call, made: Call) -> bool:
    return recorded.role == made.role and (made.role != "target" or recorded.draw == made.draw)
