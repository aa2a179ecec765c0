"""Recording model calls into fixtures."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace as with_options
from typing import NamedTuple

from msgspec.structs import replace

from goldentool.audit.editor import Editor, Written, editing
from goldentool.audit.rationales import require_rationale
from goldentool.authoring.rulesets import allow
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.layout import Subject
from goldentool.core.outcome import Reply
from goldentool.core.recording import Call
from goldentool.core.report import Report
from goldentool.core.ruleset import Volatile
from goldentool.core.run import Finished, RawRun
from goldentool.core.values import Json, to_json
from goldentool.recording.mode import Mode
from goldentool.recording.pinning import match, unpinned
from goldentool.redaction.redactor import PLACEHOLDER
from goldentool.runner.batch import BatchOptions, run_batch
from goldentool.runner.progress import Progress
from goldentool.runner.selection import Selection, working
from goldentool.store.project import Project
from goldentool.store.results import Results
from goldentool.store.runs import Runs


class Recorded(NamedTuple):
    written: Written
    report: Report


def record(
    project: Project, groups: list[Selection], options: BatchOptions, rationale: str, progress: Progress
) -> Recorded:
    """What was paid for is kept: a fixture's error, or Ctrl-C, loses no other fixture's calls.

    In the live mode, the recordings that exist are replaced.
    """
    require_rationale(rationale)
    subjects, before = working(groups), Editor(project)
    before.ledger.cover(subjects)
    _ = before.author
    for subject in subjects:
        before.require_editable(subject)
    raws: list[RawRun] = []
    unrecorded: dict[str, list[str]] = {}

    def collect(finished: Finished) -> None:
        if finished.result.status != "erased":
            raws.append(finished.raw)
            unrecorded.setdefault(finished.raw.ruleset, []).extend(finished.remarks.unrecorded)

    again = options.mode is Mode.RENEW
    options = with_options(options, mode=Mode.RENEW if again else Mode.FILL, kind="record")
    report = run_batch(project, groups, options, progress, collect)
    with editing(project, rationale) as editor:
        _keep(editor, raws, again, report.batch)
        for ruleset, addresses in unrecorded.items():
            allow(editor, ruleset, addresses)
    return Recorded(editor.written, report)


def record_from_batch(
    project: Project, groups: list[Selection], batch_name: str | None, rationale: str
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
        if row.subject in subjects and row.status != "erased":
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
        # A crash has its fixture's digest only where it is that fixture's known failure.
        good = [raw for raw in draws if not raw.error or (raw.crash and raw.digest)]
        if not good or (replacing and len(good) < len(draws)):
            editor.written.warnings.append(f"{subject.label} was not recorded: its run ended in an error")
        elif any(f.is_unsent for raw in good for f in raw.findings):
            editor.written.warnings.append(
                f"{subject.label} was not recorded: one of its requests was not sent; use record --again"
            )
        elif any(raw.digest != editor.ledger.digest(subject) for raw in good):
            editor.written.warnings.append(
                f"{subject.label} was not recorded: it has changed since the batch {batch}"
            )
        else:
            usable += 1
            keep_calls(editor, subject, good, replacing)
    return usable


def _made(draws: list[RawRun]) -> list[Call]:
    return [call for raw in draws if raw.recording for call in raw.recording.unfold()]


def replaced_calls(editor: Editor, subject: Subject, draws: list[RawRun]) -> list[Call] | None:
    """The fixture's recording, made of these draws. None if that is the one it has."""
    old = editor.content.calls(subject, editor.suite.fixture(subject))
    # Outputs from elsewhere say nothing about the target's own calls.
    calls = [call for call in old if call.by_target and draws[0].made_elsewhere] + _made(draws)
    return None if calls == old else calls


def keep_calls(editor: Editor, subject: Subject, draws: list[RawRun], replacing: bool) -> None:
    old = editor.content.calls(subject, editor.suite.fixture(subject))
    volatile = editor.suite.ruleset(subject.ruleset).volatile
    calls = replaced_calls(editor, subject, draws) if replacing else _completed(old, _made(draws), volatile)
    value = editor.fixture_value(subject)
    expect, first = value.get("expect", {}), draws[0]
    if calls is None or calls == old:
        return
    if first.outcome.reply and not first.made_elsewhere and "reply" not in expect:
        reply = _expected_reply(first.outcome.reply, first, expect)
        value = value | {"expect": expect | {"reply": reply.plain()}}
        if reply != first.outcome.reply:
            editor.written.warnings.append(
                f"{subject.label} will fail: the model's reply was cut off or was a refusal. "
                "Record it --again, or accept that with `run` and `review`"
            )
    warn_of_losses(editor, subject, calls)
    editor.put_fixture(subject, value, "record", calls=calls)


def warn_of_losses(editor: Editor, subject: Subject, calls: list[Call]) -> None:
    old = editor.content.calls(subject, editor.suite.fixture(subject))
    losses = [*_losses(old, calls), *unpinned(calls, editor.suite.ruleset(subject.ruleset).requests)]
    editor.written.warnings += [f"{subject.label}: {loss}" for loss in losses]


def _completed(old: list[Call], made: list[Call], volatile: Volatile) -> list[Call]:
    """A draw that made a new call is kept as it was made this time, with its replayed calls in between."""
    before, now = (Counter(call.draw for call in calls if call.by_target) for calls in (old, made))
    grown = now - before
    kept = [call for call in old if not (call.by_target and call.draw in grown)]

    def is_new(call: Call) -> bool:
        if call.by_target:
            return call.draw in grown
        return not any(c.role == call.role and match(c, call, volatile) is not None for c in old)

    return kept + list(filter(is_new, made))


def _expected_reply(reply: Reply, raw: RawRun, expect: dict[str, Json]) -> Reply:
    """Nobody has approved this reply, so it is not expected to be cut off or to refuse without a sign."""
    held = not any(finding.fails for finding in raw.findings)
    if held and "failure" in expect:
        return reply
    ended = reply.finish_reason in ("stop", "tool_calls", None)
    refusal = reply.refusal and held and "output" in expect
    return replace(reply, finish_reason=reply.finish_reason if ended else "stop", refusal=refusal)


def _losses(old: list[Call], calls: list[Call]) -> Iterator[str]:
    before, after = ({call.draw for call in group if call.role == "target"} for group in (old, calls))
    if after and before - after:
        yield f"it had {len(before)} recorded draws and now has {len(after)}; --repeat records more"
    own = [call for call in calls if call.by_target]
    asked = {hole[0] for hole in PLACEHOLDER.finditer(to_json([call.request for call in own]))}
    said = PLACEHOLDER.finditer(to_json([call.body for call in own if call not in old]))
    if kinds := sorted({hole[1] for hole in said if hole[0] not in asked}):
        yield (
            f"a reply holds redacted values ({', '.join(kinds)}) that no request does, so on replay the "
            "target gets their placeholders; a value that the fixture names is kept"
        )
