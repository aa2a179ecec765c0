"""Writing the fixture of a pytest test from one run of it."""

from collections.abc import Sequence

from goldentool.audit.editor import Editor, Written, editing, ruleset_subject
from goldentool.authoring.rulesets import allow, first_version
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.fixture import FixtureFile, expectation_of
from goldentool.core.layout import Subject
from goldentool.core.origins import expecting
from goldentool.core.recording import Call
from goldentool.core.values import Json
from goldentool.recording.cassette import Cassette
from goldentool.recording.mode import Mode
from goldentool.recording.pinning import unpinned
from goldentool.redaction.runs import call_values, outcome_values, redacted_calls, require_no_secret
from goldentool.runner.endings import Execution
from goldentool.runner.evaluation import Evaluation, evaluate
from goldentool.runner.jobs import JobContent
from goldentool.runner.slot import JobSlot
from goldentool.store.project import Project
from goldentool.store.yaml.typed import convert


def ruleset_for(module: str, version: int = 1) -> dict[str, Json]:
    return {"version": version, "target": {"pytest": module}, "network": {"mode": "sealed"}}


def obstacle_to_writing(project: Project, subject: Subject, is_new: bool) -> str | None:
    """Known before the test runs, so that nothing is done for real that could not be kept."""
    editor = Editor(project)
    try:
        _ = editor.author
        if not editor.suite.has_ruleset(subject.ruleset):
            first_version(editor, subject.ruleset)
        elif is_new:
            editor.require_new([subject])
        editor.require_editable(subject)
    except GoldenError as error:
        return str(error)
    return None


class MendingCassette(Cassette):
    """It replays every request that it can, and lets any other go out, unless there is an `obstacle`."""

    def __init__(self, content: JobContent, obstacle: str | None) -> None:
        volatile = content.job.ruleset.file.requests
        super().__init__(content.recorded, Mode.FILL, 0, volatile, content.conceal, content.redactor)
        self._obstacle, self._has_grown = obstacle, False

    @property
    def is_outdated(self) -> bool:
        return self._has_grown or any(not call.optional for call in self.unused)

    def require_new(self, asked: Call, is_harmless: bool = False) -> None:
        if self._obstacle:
            raise NoVerdict(
                f"{self.concealed(asked).line} was not sent, as it could not be kept: {self._obstacle}"
            )
        self._has_grown = True

    def require_used(self) -> None:
        """A call that is no longer made is dropped from the recording."""


class Revision:
    """What a test's fixture has to become for this execution to pass.

    `value` is the fixture with the test's rules of today. An expectation that still holds is kept, and
    so is one that a person decided.
    """

    def __init__(
        self, content: JobContent, value: dict[str, Json], execution: Execution, slot: JobSlot
    ) -> None:
        self._old, self._slot, self._execution = content, slot, execution
        self.value, spent = value, slot.resources.gateway.usage.calls
        if "expect" in value:
            self._judge()
        may_change = "known_failure" not in value and value.get("origin") != "decided"
        if "expect" not in value or (may_change and self._fails and not self.evaluation.error):
            expect = expectation_of(execution.outcome, empty_tools="tools" in value.get("expect", {}))
            self.value, spent = expecting(value, expect, "recorded"), slot.resources.gateway.usage.calls
            self._judge()
        self._asked_a_judge = slot.resources.gateway.usage.calls > spent

    def _judge(self) -> None:
        job = self._old.job
        fixture = convert(self.value, FixtureFile, job.subject.path)
        self.content = JobContent(job._replace(fixture=fixture), self._slot.resources.redactor)
        self.evaluation: Evaluation = evaluate(self.content, self._execution, self._slot)

    @property
    def _fails(self) -> bool:
        return any(finding.fails for finding in self.evaluation.findings)

    @property
    def holds(self) -> bool:
        """An error, or an output that breaks a check, is never stored."""
        return not self.evaluation.error and (not self._fails or "known_failure" in self.value)

    def write(self, module: str, is_outdated: bool, rationale: str) -> Written:
        """With `is_outdated`, the test's own calls are no longer the recorded ones."""
        job, shared, execution = self.content.job, self._slot.resources, self._execution
        made, old = [*execution.calls, *self.evaluation.calls], self._old.recorded
        if job.fixture == self._old.job.fixture and not (is_outdated or self._asked_a_judge):
            _allow(shared.project, job.ruleset.name, execution.unrecorded, rationale, written := Written())
            return written
        values = [job.input, *outcome_values(execution.outcome), *call_values(made)]
        found, expect = shared.redactor.scan(values, self.content.owns), self.value["expect"]
        require_no_secret(expect, found)
        calls = None
        if is_outdated:
            calls = redacted_calls(made, found)
        elif self._asked_a_judge:
            kept = [call for call in old if call.by_target or call.draw]
            calls = kept + redacted_calls(self.evaluation.calls, found)
        with editing(shared.project, rationale) as editor:
            if not editor.suite.has_ruleset(name := job.ruleset.name):
                editor.put_file(ruleset_subject(name), ruleset_for(module, first_version(editor, name)))
                editor.reread_rules()
            if not any(map(editor.suite.has, job.subject.spellings)):
                editor.require_new([job.subject])
            editor.put_fixture(job.subject, self.value, calls=calls)
            editor.written.warnings += unpinned(calls or [], job.ruleset.file.requests)
        _allow(shared.project, name, execution.unrecorded, rationale, editor.written)
        return editor.written


def _allow(
    project: Project, ruleset: str, addresses: Sequence[str], rationale: str, written: Written
) -> None:
    """Another worker may have listed one since this test began."""
    if addresses:
        with editing(project, rationale) as editor:
            network = editor.suite.ruleset(ruleset).seal
            allow(editor, ruleset, [each for each in addresses if network and not network.allows(each)])
        written.entries += editor.written.entries
        written.warnings += editor.written.warnings
