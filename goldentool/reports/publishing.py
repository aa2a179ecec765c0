"""A report as it may leave this machine: a log or a comment cannot be erased, so vault content stays out."""

import re
from contextlib import suppress

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.schemas import Schemas
from goldentool.core import digest, layout
from goldentool.core.errors import GoldenError
from goldentool.core.findings import Finding
from goldentool.core.layout import Subject
from goldentool.core.paths import format_path
from goldentool.core.report import OutputChange, Report, Result
from goldentool.core.values import Json, as_text, nodes
from goldentool.reports.lines import steps_of
from goldentool.store.project import Project

_WITHHELD = "withheld, as it comes from the vault; to see it, run this fixture in a terminal"
_OWN_ERRORS = (
    ("vault pull", "its content is not in this clone's vault; get it with: goldentool vault pull"),
    ("differs from its recording", "a request differs from its recording; see: goldentool record --again"),
    ("has no recording", "a request has no recording; make one with: goldentool record"),
    ("has no output for this fixture", "the file has no output for this fixture"),
)
# These findings are worded from the tracked file alone.
_OF_THE_FILE = ("known_failure", "unused_rule")
_OWN_KEYS = {"args", "result", "finish_reason", "refusal", "citations"}
_DIGEST = re.compile("salted-sha256:(?:[0-9a-f]{64}|[0-9a-f]{12})")


def published(project: Project, report: Report) -> Report:
    if not any(result.private for result in report.results):
        return report
    return replace(report, results=list(map(_Screen(project).result, report.results)))


def _words(value: Json) -> set[str]:
    """The keys and scalars in a value."""
    words = set()
    for location, node in nodes(value):
        words |= {step for step in location[-1:] if isinstance(step, str)}
        words |= set() if isinstance(node, dict | list) else {as_text(node)}
    return words


class _Screen:
    """A key or a tool's name can be personal too, so one is shown only if a tracked file has it."""

    def __init__(self, project: Project) -> None:
        self._project, self._suite = project, project.work_tree(hide_ignored=False)
        self._of_ruleset: dict[str, set[str]] = {}

    def result(self, result: Result) -> Result:
        if not result.private:
            return result
        public = self._public(result.fixture) if result.findings else set()
        findings = [self._finding(finding, result.private == "sealed", public) for finding in result.findings]
        # Only the errors that goldentool words itself, from nothing in the run, are shown.
        error = result.error and next((text for mark, text in _OWN_ERRORS if mark in result.error), _WITHHELD)
        changes = [OutputChange("$", actual=_WITHHELD)] if result.changes else []
        return replace(result, findings=findings, error=error, changes=changes, transcript=None)

    def _public(self, label: str) -> set[str]:
        suite, (ruleset, _, name) = self._suite, label.partition("/")
        if ruleset not in self._of_ruleset:
            self._of_ruleset[ruleset] = set(_OWN_KEYS)
            with suppress(GoldenError):
                for path in (layout.ruleset_file(ruleset), *Schemas(suite, ruleset).contract_files):
                    self._of_ruleset[ruleset] |= _words(suite.value(path))
        words = set(self._of_ruleset[ruleset])
        with suppress(GoldenError):
            words |= _words(suite.value(suite.fixture_path(Subject(ruleset, name))))
        paths = [word for word in words if word.startswith("$")]
        return words | {step for path in paths for step in steps_of(path) if isinstance(step, str)}

    def _hidden(self, value: Json) -> Json:
        if value is UNSET or (isinstance(value, str) and _DIGEST.fullmatch(value)):
            return value
        return digest.salted(self._project.secret, digest.canonical(value).encode())

    def _finding(self, finding: Finding, sealed: bool, public: set[str]) -> Finding:
        def name(text: str) -> str:
            return text if text in public else str(self._hidden(text))[: len("salted-sha256:") + 12]

        if finding.technique in _OF_THE_FILE:
            return finding
        # What a check expects can be worked out from the run, as an effect's or a Python check's may be.
        is_tracked = finding.expected is UNSET or (
            not sealed if finding.kind == "change" else _words(finding.expected) <= public
        )
        steps = tuple(step if isinstance(step, int) else name(step) for step in steps_of(finding.path))
        names_the_ending = sealed and finding.technique == "failure"
        return replace(
            finding,
            path=finding.path if finding.path in public else format_path(steps),
            requirement="ends as approved" if names_the_ending else finding.requirement,
            expected=finding.expected if is_tracked else self._hidden(finding.expected),
            actual=self._hidden(finding.actual),
            message=_WITHHELD,
            tool=finding.tool and name(finding.tool),
            figures=None,
        )
