"""Taking a whole batch as it was shown, under one rationale. No target runs here."""

from typing import NamedTuple

from goldentool.audit.editor import Editor, Written, editing
from goldentool.authoring.justify import explain_edits, unexplained
from goldentool.authoring.recording import keep_calls, replaced_calls, warn_of_losses
from goldentool.compare.check import Layer, check_of
from goldentool.compare.expectation import changes
from goldentool.core import layout
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.fixture import FixtureFile
from goldentool.core.layout import Subject
from goldentool.core.report import OutputChange
from goldentool.core.run import RawRun
from goldentool.recording.misses import is_targets_miss
from goldentool.review.decisions import DECIDED, accepted, is_decided, named_by, obstacle_to, with_accepted
from goldentool.review.wording import output_changes
from goldentool.runner.jobs import own_files, rules_digest
from goldentool.runner.selection import parse_selector
from goldentool.store.project import Project
from goldentool.store.results import Batch, Results, Row
from goldentool.store.runs import Runs
from goldentool.store.yaml.typed import convert


class Taken(NamedTuple):
    """`approved` is the draw that becomes the expectation, if one failed."""

    subject: Subject
    draws: list[RawRun]
    approved: RawRun | None
    has_new_calls: bool
    changes: list[OutputChange]


class Acceptance(NamedTuple):
    """`files` are the rulesets' own, edited by hand. `prompts` are edited too, and lie outside golden/."""

    batch: Batch
    files: list[Subject]
    prompts: list[str]
    fixtures: list[Taken]
    left_out: dict[Subject, str]

    @property
    def is_empty(self) -> bool:
        return not (self.files or self.fixtures)


def plan(project: Project, texts: list[str]) -> Acceptance:
    return _plan(Editor(project), texts, Results(project).batch())


def _plan(editor: Editor, texts: list[str], batch: Batch) -> Acceptance:
    project = editor.project
    selectors, runs = [parse_selector(project, text) for text in texts], Runs(project)
    rows: dict[Subject, list[Row]] = {}
    for row in Results(project).of_batch(batch.id):
        if row.status != "erased" and (not selectors or any(s.covers(row.subject) for s in selectors)):
            rows.setdefault(row.subject, []).append(row)
    if unmatched := [selector.text for selector in selectors if not any(map(selector.covers, rows))]:
        raise GoldenError(f"the last batch ran nothing that {unmatched[0]!r} names")
    editor.ledger.cover(rows)
    named = named_by(project, texts)
    as_run = project.work_tree(hide_ignored=False)
    digests = {name: rules_digest(as_run, name) for name in {subject.ruleset for subject in rows}}
    fixtures, left_out, sound, missed = [], {}, set(), set()
    for subject, own in sorted(rows.items()):
        if runs.is_accepted(own[0].id):
            continue
        draws = [runs.load(row.id) for row in own]
        if any(raw and is_targets_miss(raw.error or "") for raw in draws):
            missed.add(subject.ruleset)
        try:
            if any(runs.is_rejected(row.id) for row in own):
                raise Refused("it was rejected in a review")
            taken = _taken(editor, own, draws, digests[subject.ruleset])
            if taken.approved and subject not in named and is_decided(editor.suite, subject):
                raise Refused(DECIDED)
        except GoldenError as error:
            left_out[subject] = str(error)
            continue
        sound.add(subject.ruleset)
        fixtures += [taken] if taken.approved or taken.has_new_calls else []
    # A prompt that no run has borne out has no part in this rationale.
    sound -= missed
    edited = project.repo.dirty_paths(layout.ROOT) if sound else []
    used = {path for name in sound for path in own_files(as_run, name)}
    candidates = {s for s in layout.subjects_of([*edited, *used]) if s.ruleset in sound and not s.is_fixture}
    outside = sorted(path for path in used if not layout.classify(path))
    prompts = project.repo.dirty_paths(*outside) if outside else []
    return Acceptance(batch, unexplained(editor, sorted(candidates)), prompts, fixtures, left_out)


def _taken(editor: Editor, rows: list[Row], loaded: list[RawRun | None], rules: str | None) -> Taken:
    """Raises, with the reason, if the fixture has to be left out."""
    subject, draws = rows[0].subject, [raw for raw in loaded if raw]
    if len(draws) < len(rows):
        raise Refused(str(obstacle_to(editor, subject, None)))
    has_failed = rows[0].fixture_status == "failed"
    failing = [raw for raw, row in zip(draws, rows, strict=True) if has_failed and row.status == "failed"]
    for raw in draws:
        needs_a_look = raw.live or raw.error or raw.frozen_version or raw in failing
        if needs_a_look and (obstacle := obstacle_to(editor, subject, raw, as_output=raw in failing)):
            raise Refused(obstacle)
    if draws[0].rules != rules:
        raise Refused("its ruleset or prompt has changed since this run; run it again")
    calls = replaced_calls(editor, subject, draws) if draws[0].live else None
    if failing and len(draws) > 1:
        _require_agreement(editor, subject, draws, failing[0])
    shown = output_changes(editor.content, failing[0]) if failing else []
    return Taken(subject, draws, failing[0] if failing else None, calls is not None, shown)


def _require_agreement(editor: Editor, subject: Subject, draws: list[RawRun], approved: RawRun) -> None:
    value, ruleset = editor.fixture_value(subject), editor.suite.ruleset(subject.ruleset)
    value["expect"] = accepted(value.get("expect", {}), approved)
    fixture = convert(value, FixtureFile, subject.path)
    found = (changes(ruleset, fixture, raw.outcome, raw.input).findings for raw in draws)
    passes = sum(not any(finding.fails for finding in findings) for findings in found)
    if passes / len(draws) < (fixture.min_pass_rate or ruleset.min_pass_rate or 1):
        raise Refused("its draws differ, so it would still fail; see: goldentool review, or sample and learn")


def apply(project: Project, shown: Acceptance, texts: list[str], rationale: str) -> Written:
    """All or nothing, and only if it is still what was shown."""
    with editing(project, rationale) as editor:
        if _plan(editor, texts, shown.batch) != shown:
            raise Refused("files changed while you were deciding; nothing was written")
        explain_edits(editor, shown.files)
        editor.stage(shown.prompts)
        for subject, draws, approved, has_new_calls, _ in shown.fixtures:
            if approved is None:
                keep_calls(editor, subject, draws, replacing=True)
                continue
            value = with_accepted(editor, subject, editor.fixture_value(subject), approved)
            calls = replaced_calls(editor, subject, draws) if has_new_calls else None
            if calls is not None:
                warn_of_losses(editor, subject, calls)
            editor.put_fixture(subject, value, calls=calls)
        editor.written.warnings += _unasked(editor, shown)
    runs = Runs(project)
    for taken in shown.fixtures:
        runs.accept(taken.draws[0].id)
    return editor.written


def _unasked(editor: Editor, shown: Acceptance) -> list[str]:
    """A run that has failed asks no critic, so the accepted output has yet to face one."""
    failed = [taken.subject for taken in shown.fixtures if taken.approved]
    checks = {s: editor.suite.ruleset(s.ruleset).checks_for(editor.suite.fixture(s)) for s in failed}
    rulesets = {s.ruleset for s, own in checks.items() if any(check_of(c).layer is Layer.MODELS for c in own)}
    advice = (
        "the checks that ask a model have not seen the accepted outputs; ask them with: goldentool record"
    )
    return [f"{name}: {advice} {name}" for name in sorted(rulesets)]


def unstaged_code(project: Project) -> list[str]:
    """A prompt that lives in the application is the user's to stage."""
    listing = project.repo.paths("--no-optional-locks", "diff", "--name-only", "-z", "--no-renames")
    return [path for path in listing if not path.startswith(layout.ROOT + "/")]
