from goldentool.core.layout import Subject
from goldentool.core.outcome import Outcome
from goldentool.core.run import RawRun
from goldentool.review.decisions import Failure
from goldentool.web.groups import grouped
from tests.reports.formats.reports import change


def failure(*findings, error=None):
    raw = RawRun("run", "triage", "f", Outcome(), findings=list(findings), error=error)
    return Failure(Subject("triage", "f"), raw, None)


def test_each_failure_is_in_the_group_that_it_is_most_like():
    escalated = change("refund", "escalate", path="$.action", message="now escalates")
    failures = [
        *(failure(change("old", f"new {n}")) for n in range(2)),
        *(failure(escalated, change(n, 0, severity="minor")) for n in range(3)),
        failure(escalated, change("old", "new")),
        *(failure(error=f"no order {n}") for n in range(4)),
        Failure(Subject("triage", "purged"), None, "its raw content was purged"),
    ]
    assert [(group.title, group.members) for group in grouped(failures)] == [
        ("no order 0", [6, 7, 8, 9]),
        ("$.action: now escalates", [2, 3, 4]),
        ("$.summary (exact)", [0, 1]),
        ("Each with its own cause", [5, 10]),
    ]
