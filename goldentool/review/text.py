"""A failure, as it is put before a reviewer."""

from goldentool.core.fixture import expectation_of
from goldentool.core.plain import Paint, count, indented, some_of
from goldentool.core.report import Result
from goldentool.review.acceptance import Acceptance
from goldentool.review.decisions import Failure
from goldentool.runner.text import change_lines, finding_lines, heading, result_lines
from goldentool.store.yaml.writing import yaml_text

_MOST_SHOWN = 50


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


def acceptance_text(plan: Acceptance, paint: Paint, shows_the_vault: bool) -> str:
    """What `accept` will do, and what it leaves out."""
    batch, lines = plan.batch, []

    def row(label: str, text: str, colour: str = "cyan") -> None:
        lines.append(paint(label.ljust(10), colour) + indented(text, 10))

    for path in (*(subject.path for subject in plan.files), *plan.prompts):
        row("edit", path)
    if recorded := [taken.subject.label for taken in plan.fixtures if taken.has_new_calls]:
        row("record", f"{count(len(recorded), 'fixture')}: {some_of(recorded, 5)}")
    alike: dict[tuple[str, ...], list[str]] = {}
    for subject, _, raw, _, changes in plan.fixtures:
        if raw:
            others = [f for f in raw.findings if f.fails and (f.place != "output" or not changes)]
            details = change_lines(changes, paint) + finding_lines(others, paint)[1:]
            is_shown = shows_the_vault or not raw.derives_from
            alike.setdefault(tuple(details) if is_shown else (), []).append(subject.label)
    for shown, labels in list(alike.items())[:_MOST_SHOWN]:
        row("expect", f"{len(labels)} fixtures: {some_of(labels, 5)}" if len(labels) > 1 else labels[0])
        lines += [f"{'':10}{line}" for line in shown]
    if rest := [label for labels in list(alike.values())[_MOST_SHOWN:] for label in labels]:
        row("expect", f"{count(len(rest), 'more fixture')}: {some_of(rest, 5)}")
    reasons: dict[str, list[str]] = {}
    for subject, reason in plan.left_out.items():
        reasons.setdefault(reason.replace(subject.label, "FIXTURE"), []).append(subject.label)
    for reason, labels in reasons.items():
        reason = reason.replace("FIXTURE", labels[0]) if len(labels) == 1 else reason
        row("left out", f"{some_of(labels, 5)}: {reason}", "yellow")
    how = ("live" if batch.live else "replayed") + ("" if batch.finished else ", interrupted")
    if not plan.is_empty:
        return "\n".join([f"From the batch {batch.id} ({how}), with no new call:", *lines])
    advice = (
        " To see what the model says now: goldentool run --live" if plan.left_out and not batch.live else ""
    )
    return "\n".join([*lines, f"The last batch ({how}) has nothing to accept.{advice}"])
