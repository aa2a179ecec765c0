"""A failure, as it is put before a reviewer."""

from goldentool.core.fixture import expectation_of
from goldentool.core.plain import Paint, indented
from goldentool.core.report import Result
from goldentool.review.decisions import Failure
from goldentool.runner.text import heading, result_lines
from goldentool.store.yaml.writing import yaml_text


def failure_text(failure: Failure, paint: Paint) -> str:
    subject, raw, obstacle = failure
    lines = [heading("error" if raw and raw.error else "failed", subject.label, paint)]
    if raw:
        result = Result("", raw.id, raw.draw, "failed", raw.findings, raw.error, transcript=raw.transcript)
        lines += result_lines(result, paint)
    if obstacle:
        lines.append(f"  It cannot be accepted: {indented(obstacle, 2)}")
    elif raw:
        lines.append(paint("  this run" + (", with its recording" if raw.live else ""), "dim"))
        lines.append("    " + indented(yaml_text(expectation_of(raw.outcome, empty_tools=False)), 4))
    return "\n".join(lines)
