"""Requesting activation: prepare, run the gate, and write the evidence."""

from typing import NamedTuple

from msgspec.structs import replace

from goldentool.audit.editor import Editor, Written, editing
from goldentool.audit.notice import with_fix
from goldentool.audit.rule import Guard
from goldentool.audit.tags.states import Versions
from goldentool.authoring.recording import record
from goldentool.compare.schemas import Schemas
from goldentool.compare.verdict_files import VerdictFiles
from goldentool.core import clock, digest, layout
from goldentool.core.audit import parents_first
from goldentool.core.digest import canonical
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.layout import Subject, VersionNumber
from goldentool.core.origins import counted_apart
from goldentool.core.report import Report
from goldentool.core.versions import ActivationRequest, Change, GateResult, TagNote
from goldentool.recording.mode import Mode
from goldentool.release.lifecycle import is_published
from goldentool.runner.batch import BatchOptions, run_batch
from goldentool.runner.progress import Progress
from goldentool.runner.selection import Selection
from goldentool.store.ledger import Ledger
from goldentool.store.pins import pin_of
from goldentool.store.project import Project
from goldentool.store.suite import Suite
from goldentool.store.yaml.writing import dump


class Requested(NamedTuple):
    request: ActivationRequest
    report: Report
    written: Written


def require_sound(suite: Suite, ruleset: str) -> None:
    """A version cannot hold a change that has no rationale, or a file that cannot be read."""
    for notice in Guard(suite).whole_tree(layout.folder(ruleset)):
        if notice.level == "rejected":
            raise Refused(with_fix(notice.message, notice.fix))


def _all_fixtures(suite: Suite, ruleset: str, version: VersionNumber | None = None) -> list[Selection]:
    return [Selection(suite, ruleset, list(suite.fixture_paths(ruleset)), version)]


def run_gate(
    project: Project,
    suite: Suite,
    ruleset: str,
    given: BatchOptions,
    progress: Progress,
    signed: VersionNumber | None = None,
) -> Report:
    """The gate and the approval only ever replay: nothing that they are given can change that."""
    options = BatchOptions(given.outputs, Mode.REPLAY, jobs=given.jobs, kind="gate")
    report = run_batch(project, _all_fixtures(suite, ruleset, signed), options, progress)
    if report.interrupted:
        raise KeyboardInterrupt
    return report


def gate_holds(report: Report) -> bool:
    return report.holds and any(fixture.status == "passed" for fixture in report.fixtures)


def outside_contracts(suite: Suite, ruleset: str) -> dict[str, str]:
    """The contract files that the ruleset's digest does not cover."""
    roles = {path: layout.classify(path) for path in sorted(Schemas(suite, ruleset).contract_files)}
    return {p: digest.of_value(suite.value(p)) for p, r in roles.items() if not r or r.ruleset != ruleset}


def pinned_files(suite: Suite, ruleset: str) -> dict[str, str]:
    """The checks' code and scripts, wherever they lie, and their schemas outside the folder."""
    owners = [
        suite.ruleset(ruleset),
        *(suite.fixture(Subject(ruleset, i)) for i in suite.fixture_paths(ruleset)),
    ]
    checks = {canonical(entry.plain()): entry.check for owner in owners for entry in owner.checks}.values()
    files = VerdictFiles(suite, ruleset)
    keys = {path for path in files.schemas_of(checks) if not path.startswith(layout.folder(ruleset) + "/")}
    keys = keys.union(*map(files.code_of, checks))
    return {key: pin for key in sorted(keys) if (pin := pin_of(suite, key))}


def request_version(
    project: Project,
    ruleset: str,
    rationale: str,
    record_missing: bool,
    options: BatchOptions,
    progress: Progress,
) -> Requested:
    suite = project.work_tree()
    suite.require_config()
    version = suite.ruleset(ruleset).number
    path = layout.request_file(ruleset, version)
    if is_published(project, path):
        raise Refused(
            f"{ruleset} v{version} has a request on the main branch, which is permanent; "
            f"go on with: goldentool version new {ruleset}, or to mend an earlier version, add --patch"
        )
    if suite.lock(ruleset):
        raise Refused(
            f"{ruleset} v{version} is requested already. Take that back with "
            f"`goldentool version withdraw {ruleset}`, or go on with `goldentool version new {ruleset}`"
        )
    if not suite.fixture_paths(ruleset):
        raise GoldenError(f"{ruleset} has no fixtures, and an empty version cannot be activated")
    require_sound(suite, ruleset)
    previous, earlier_entries = _previous(project, ruleset, version)
    written = Written()
    if record_missing:
        written = record(project, _all_fixtures(suite, ruleset), options, rationale, progress).written
    with editing(project, rationale) as editor:
        for name in editor.suite.fixture_paths(ruleset):
            editor.refresh_drift(Subject(ruleset, name))
    gated = Ledger(project.work_tree()).ruleset_digest(ruleset)
    files = pinned_files(project.work_tree(), ruleset)
    report = run_gate(project, project.work_tree(), ruleset, options, progress)
    with editing(project, rationale) as editor:
        if editor.ledger.ruleset_digest(ruleset) != gated or editor.suite.ruleset(ruleset).number != version:
            raise Refused(f"{ruleset} changed while the gate ran; request it again")
        if pinned_files(editor.suite, ruleset) != files:
            raise Refused(
                f"the code or a schema of a check changed while the gate ran; request {ruleset} again"
            )
        request = replace(
            _request(editor, ruleset, str(gated), report, previous, earlier_entries), files=files
        )
        editor.write(path, dump(request.plain()))
    return Requested(request, report, written)


def _previous(project: Project, ruleset: str, version: VersionNumber) -> tuple[TagNote | None, set[str]]:
    """The last version that was tagged, and the audit files that it had."""
    versions = Versions.here(project, ruleset)
    for number in reversed(versions.numbers()):
        if version.patch and number.version > version.version:
            continue
        found = versions.one(number)
        if number >= version and found.tag:
            advice = f"merge the main branch, then: goldentool version new {ruleset}"
            if version.patch:
                advice = f"merge that tag, then: goldentool version new {ruleset} --patch"
            raise Refused(f"{ruleset} v{number} is tagged already; {advice}")
        if found.problem:
            raise GoldenError(with_fix(found.problem, found.fix))
        if found.tag and found.commit:
            entries = project.at(found.commit).snapshot.files(f"{layout.folder(ruleset)}/audit")
            return TagNote(version=number.version, patch=number.patch, tag=found.tag), set(entries)
    return None, set()


def _request(
    editor: Editor, ruleset: str, content: str, report: Report, previous: TagNote | None, earlier: set[str]
) -> ActivationRequest:
    suite, number = editor.suite, editor.suite.ruleset(ruleset).number
    entries = [
        entry
        for subject in editor.ledger.survey(layout.folder(ruleset))
        for entry in parents_first(editor.ledger.entries(subject))
        if f"{subject.audit}/{entry.id}.yaml" not in earlier
    ]
    entries.sort(key=lambda entry: (entry.time, entry.subject))
    failed: dict[str, set[str]] = {}
    for result in report.results:
        failed.setdefault(result.fixture, set()).update(f.technique for f in result.findings if f.fails)
        if result.error:
            lacks_recording = "recording" in result.error.partition("\n")[0]
            failed[result.fixture].add("missing recording" if lacks_recording else "no verdict")
    results: dict[str, GateResult] = {}
    drift: dict[str, list[str]] = {}
    datasets: dict[str, str] = {}
    for summary in report.fixtures:
        name = summary.fixture.partition("/")[2]
        fixture = suite.fixture(Subject(ruleset, name))
        bound = {
            d.pin or f"{name}: {key}": d.digest or digest.of_value(d.inline)
            for key, d in fixture.datasets.items()
        }
        techniques = sorted(failed[summary.fixture])
        results[name] = GateResult(
            summary.status, summary.pass_rate, summary.runs, techniques, summary.known_failure, list(bound)
        )
        datasets |= bound
        drift |= {name: fixture.drift} if fixture.drift else {}
    return ActivationRequest(
        ruleset=ruleset,
        version=number.version,
        patch=number.patch,
        digest=content,
        gate="passed" if gate_holds(report) else "failed",
        rationale=editor.rationale,
        author=editor.author,
        time=clock.now(),
        commit=editor.project.repo.commit("HEAD"),
        previous=previous,
        models=sorted({model for result in report.results for model in result.models}),
        contracts=outside_contracts(suite, ruleset),
        datasets=datasets,
        changes=[Change(e.subject, e.action, e.rationale, e.author, e.id) for e in entries],
        drift=drift,
        expectations=counted_apart(fixture.origin for fixture in report.fixtures),
        results=results,
    )
