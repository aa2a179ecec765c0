"""A report as it may leave this machine: a log or a comment cannot be erased, so vault content stays out."""

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.model import digest
from goldentool.model.findings import Finding
from goldentool.model.report import Report, Result
from goldentool.model.values import Json
from goldentool.store.project import Project

_WITHHELD = "withheld, as it comes from the vault; to see it, run this fixture in a terminal"
_OWN_ERRORS = (
    ("vault pull", "its content is not in this clone's vault; get it with: goldentool vault pull"),
    ("differs from its recording", "a request differs from its recording; see: goldentool record --again"),
    ("has no recording", "a model call has no recording; make one with: goldentool record"),
    ("has no output for this fixture", "the file has no output for this fixture"),
)


def published(project: Project, report: Report) -> Report:
    if not any(result.private for result in report.results):
        return report
    return replace(report, results=[published_result(project, result) for result in report.results])


def published_result(project: Project, result: Result) -> Result:
    def hide(value: Json) -> Json:
        if value is UNSET or (isinstance(value, str) and value.startswith("salted-sha256:")):
            return value
        return digest.salted(project.secret, digest.canonical(value).encode())

    def without_values(finding: Finding) -> Finding:
        is_tracked = result.private != "sealed" or finding.kind == "violation"
        expected = finding.expected if is_tracked else hide(finding.expected)
        return replace(
            finding, expected=expected, actual=hide(finding.actual), message=_WITHHELD, figures=None
        )

    if not result.private:
        return result
    # Only the errors that goldentool words itself, from nothing in the run, are shown.
    error = result.error and next((text for mark, text in _OWN_ERRORS if mark in result.error), _WITHHELD)
    return replace(result, findings=list(map(without_values, result.findings)), error=error)
