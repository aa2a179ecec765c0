"""How a batch's outputs differ from the approved ones, whether or not a rule minds."""

from contextlib import suppress

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.precedence import Plan, claims
from goldentool.core.audit import edits
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.core.recording import Call
from goldentool.core.report import OutputChange, Report, Result
from goldentool.core.run import RawRun
from goldentool.providers.wire import reply_of
from goldentool.runner.selection import Selection
from goldentool.store.content import Content
from goldentool.store.project import Project
from goldentool.store.runs import Runs


def with_changes(project: Project, groups: list[Selection], report: Report) -> Report:
    """From the stored runs, so that what is shown is redacted, and is what `accept` would take."""
    contents = {group.ruleset: Content(project, group.suite) for group in groups}
    runs = Runs(project)

    def shown(result: Result) -> Result:
        if raw := None if result.error else runs.load(result.run):
            with suppress(GoldenError):  # A fixture that was edited meanwhile still has its verdict.
                return replace(result, changes=output_changes(contents[raw.ruleset], raw))
        return result

    return replace(report, results=list(map(shown, report.results)))


def output_changes(content: Content, raw: RawRun) -> list[OutputChange]:
    """Where no output was approved, a live run's last reply is held against the recorded one."""
    subject = Subject(raw.ruleset, raw.fixture or "")
    fixture = content.unsealed(subject, content.suite.fixture(subject))
    approved, actual = fixture.expected.output, raw.outcome.output
    if approved is UNSET and raw.live:
        old, new = _last_reply(content.calls(subject, fixture)), _last_reply(raw.first_draw_calls())
        return [OutputChange("reply", old, new)] if old and new and old != new else []
    if approved is UNSET or actual is UNSET:
        return []
    found = edits(approved, actual)
    rules = claims(content.suite.ruleset(raw.ruleset), fixture) if found else []
    old_plan, new_plan = Plan(rules, approved), Plan(rules, actual)
    return [
        OutputChange(edit.path, edit.old, edit.new)
        for edit in found
        if not (new_plan if edit.old is UNSET else old_plan).ignores(edit.location)
    ]


def _last_reply(calls: list[Call]) -> str:
    replies = (reply_of(call) for call in reversed(calls) if call.role == "target" and call.draw == 0)
    return next((reply.text for reply in replies if reply), "")
