"""`review`."""

import sys
from typing import Annotated

from typer import Option, getchar

from goldentool.cli import terminal, writing
from goldentool.cli.options import Message, Selectors, Yes
from goldentool.core.errors import GoldenError
from goldentool.core.findings import Finding
from goldentool.core.plain import count, one_line, safe
from goldentool.review import decisions
from goldentool.review.decisions import Decision
from goldentool.review.text import failure_text
from goldentool.runner.text import finding_lines, place_of
from goldentool.store.project import Project
from goldentool.store.yaml.writing import flow

# A prompt, and its keys.
_ACCEPTABLE = (
    "a accept   r reject   s skip   l relax a rule   q quit   (A, L: with its own rationale)",
    "aArslLq",
)
_UNACCEPTABLE = "r reject   s skip   q quit", "rsq"


def review(
    selectors: Selectors = None,
    accept: Annotated[
        list[str] | None, Option(metavar="SELECTOR", help="Accept these without a terminal.")
    ] = None,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Step through the last batch's failures, and accept, reject, skip or relax each.

    It stores exactly what is shown, and never runs the target.

    \b
    Examples:
      goldentool review
      goldentool review --accept 'triage/refund-*' -m "refunds now name the card"
    """
    project = Project.open()
    if accept:
        rationale = writing.rationale(message)
        failures = decisions.failures(project, [*accept, *(selectors or [])], with_rejected=True)
        made = [Decision(failure, accept=True) for failure in failures]
        return writing.report_written(decisions.apply(project, made, rationale))
    failures = decisions.failures(project, selectors or [])
    if not failures:
        return terminal.say("The last batch has nothing to review.")
    if not terminal.is_interactive():
        lines = [f'goldentool review --accept {f.subject.label} -m "why"' for f in failures if not f.obstacle]
        lines += [f"{f.subject.label} cannot be accepted: {f.obstacle}" for f in failures if f.obstacle]
        way = (
            "accept by name instead"
            if any(not f.obstacle for f in failures)
            else "nor is there a run to accept"
        )
        raise GoldenError("\n".join([f"there is no terminal to review on; {way}:", *lines[:50]]))
    made = []
    for number, failure in enumerate(failures, 1):
        terminal.show(f"\n[{number}/{len(failures)}] {failure_text(failure, terminal.paint_for(sys.stderr))}")
        decision = Decision(failure)
        goes_on = _decide(project, decision)
        made += [decision] if decision.accept or decision.relaxations else []
        if not goes_on:
            break
    if not made:
        return terminal.say("Nothing was changed.")
    lacking = sum(not decision.rationale for decision in made)
    shared = _ask_why(message, f"Why, for {count(lacking, 'fixture')}?") if lacking else made[0].rationale
    return writing.report_written(decisions.apply(project, made, str(shared)))


def _ask_why(message: str | None, question: str) -> str:
    """A blank answer is asked again, so that a slip does not lose the decisions."""
    while True:
        try:
            return writing.rationale(message, question)
        except GoldenError as error:
            terminal.say(str(error))
            message = None


def _key(prompt: str, keys: str) -> str:
    terminal.show(safe(prompt))
    while True:
        try:
            key = getchar()
        except EOFError:
            raise KeyboardInterrupt from None
        if len(key) == 1 and key in keys:
            return key


def _decide(project: Project, decision: Decision) -> bool:
    """Returns whether to go on to the next failure."""
    failure = decision.failure
    findings = [finding for finding in failure.raw.findings if finding.fails] if failure.raw else []
    while True:
        key = _key(*(_UNACCEPTABLE if failure.obstacle else _ACCEPTABLE))
        if key in "lL":
            before = len(decision.relaxations)
            _relax(project, findings[0], decision)
            if len(decision.relaxations) == before:
                continue
            findings = decisions.still_failing(project, failure, decision.relaxations)
        decision.accept = key in "aA"
        if key in "AL" and not decision.rationale:
            decision.rationale = _ask_why(None, "Why?")
        if key in "rs":
            decision.relaxations.clear()
        if key == "r":
            decisions.reject(project, failure)
        if key not in "lL" or not findings:
            return key != "q"
        lines = finding_lines(findings, terminal.paint_for(sys.stderr))
        terminal.show("\n".join(["It would still fail:", *lines]))


def _relax(project: Project, finding: Finding, decision: Decision) -> None:
    choices = decisions.relaxations(project, decision, finding)
    if not choices:
        return terminal.say(f"No rule can loosen {place_of(finding)}.")
    for number, choice in enumerate(choices, 1):
        terminal.show(one_line(f"  {number}  {choice.path}: {flow(choice.rule)[:100]}"))
    key = _key("Choose a number, or b to go back.", "b" + "123456789"[: len(choices)])
    if key != "b":
        decision.relaxations.append(choices[int(key) - 1])
    return None
