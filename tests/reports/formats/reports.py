"""Reports made in memory, for the tests of each format."""

from goldentool.core.findings import Finding
from goldentool.core.report import Report, Result, Summary, summarize

AWKWARD = (
    "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'> `tick` a|b @someone [red] ]]> <!--"
    "\n::error::made up\n##[error]made up \x1b[31m \x00 \x9b \u202e \uffff %0A"
)


def change(expected, actual, **keys):
    usual = {"kind": "change", "technique": "exact", "place": "output", "path": "$.summary"}
    usual |= {"severity": "major", "requirement": "equals the approved value", "message": "differs"}
    return Finding(**usual | keys, expected=expected, actual=actual)


def violation(**keys):
    usual = {
        "kind": "violation",
        "technique": "fact",
        "severity": "critical",
        "requirement": "names the order",
    }
    return change("4471", "4417", **usual | keys)


def fixture(name, *statuses, findings=(), error=None, **keys):
    label = f"triage/{name}"
    results = [
        Result(label, f"run-{draw}", draw, status, list(findings) if status != "passed" else [], error)
        for draw, status in enumerate(statuses)
    ]
    return summarize(label, statuses, **keys), results


def report_of(*fixtures, **keys):
    results = [result for _, own in fixtures for result in own]
    summary = Summary.of(result.status for result in results)
    return Report(1, summary, [summary for summary, _ in fixtures], results, **keys)


def every_status():
    similar = change("a", "b", technique="similar", figures={"similarity": 0.4321})
    words = change("Refund 38.50 for order 4471 today", "Refund 35.80 for order 4471 next week")
    return report_of(
        fixture("fine", "passed", tags=("billing",)),
        fixture("gone", "erased"),
        fixture("known", "known_failure", findings=[change(1, "1")], known_failure="waits for the parser"),
        fixture("crash", "error", error="the target exited with 1"),
        fixture("flaky", "passed", "passed", "failed", "passed", findings=[similar]),
        fixture("both", "failed", findings=[words, violation()], tags=("billing",)),
    )


def awkward_everywhere():
    places = dict.fromkeys(("path", "message", "requirement", "tool"), AWKWARD)
    findings = [
        change(AWKWARD, f"{AWKWARD}!", **places),
        violation(**places, figures={"in": AWKWARD, "k": [AWKWARD]}),
    ]
    return report_of(
        fixture(AWKWARD, "failed", findings=findings, tags=(AWKWARD,), file=AWKWARD),
        fixture("known", "known_failure", findings=findings, known_failure=AWKWARD),
        fixture("crash", "error", error=AWKWARD),
        warnings=[AWKWARD],
    )
