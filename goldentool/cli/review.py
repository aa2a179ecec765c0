"""`review`."""

import sys
from typing import Annotated

from typer import Option, getchar

from goldentool.cli import terminal, writing
from goldentool.cli.options import Message, Selectors, Yes
from goldentool.core.errors import GoldenError
from goldentool.core.plain import count, one_line, safe
from goldentool.review import decisions
from goldentool.review.agenda import Agenda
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
    web: Annotated[bool, Option("--web", help="Review in a browser.")] = False,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="For --web; 0 takes a free one.")] = 0,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Step through the last batch's failures, and accept, reject, skip or relax each.

    It stores exactly what is shown, and never runs the target.

    \b
    Examples:
      goldentool review
      goldentool review --web
      goldentool review --accept 'triage/refund-*' -m "refunds now name the card"
    """
    if web and accept:
        raise GoldenError("--accept decides without a review, so it cannot go with --web")
    if port and not web:
        raise GoldenError("--port is for --web")
    project = Project.open()
    if accept:
        rationale = writing.rationale(project, message)
        failures = decisions.failures(project, [*accept, *(selectors or [])], with_rejected=True)
        failures, skipped = decisions.in_bulk(project, failures, [*accept, *(selectors or [])])
        terminal.warn(*skipped)
        made = [Decision(failure, accept=True) for failure in failures]
        return writing.report_written(decisions.apply(project, made, rationale))
    failures = decisions.failures(project, selectors or [])
    if not failures:
        return terminal.say("The last batch has nothing to review.")
    if web:
        from goldentool.cli.review_web import review_in_browser  # It wraps Flask.

        return review_in_browser(Agenda(project, failures), port, message)
    if not terminal.is_interactive():
        command = 'goldentool review --accept {} -m "why this changed"'
        lines = [command.format(f.subject.label) for f in failures if not f.obstacle]
        lines += [f"{f.subject.label} cannot be accepted: {f.obstacle}" for f in failures if f.obstacle]
        way = (
            "accept by name instead"
            if any(not f.obstacle for f in failures)
            else "nor is there a run to accept"
        )
        raise GoldenError("\n".join([f"there is no terminal to review on; {way}:", *lines[:50]]))
    agenda = Agenda(project, failures)
    for at, failure in enumerate(failures):
        terminal.show(f"\n[{at + 1}/{len(failures)}] {failure_text(failure, terminal.paint_for(sys.stderr))}")
        if not failure.obstacle and at in agenda.decided:
            terminal.show("  A person decided what it expects. Accepting replaces that with a recording.")
        if not _decide(agenda, at):
            break
    lacking = len(agenda.unexplained)
    question = f"Why, for {count(lacking, 'fixture')}?"
    written = agenda.write(_ask_why(project, message, question) if lacking else "")
    return writing.report_written(written) if agenda.changes else terminal.say("Nothing was changed.")


def _ask_why(project: Project, message: str | None, question: str) -> str:
    """A blank answer is asked again, so that a slip does not lose the decisions."""
    while True:
        try:
            return writing.rationale(project, message, question)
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


def _decide(agenda: Agenda, at: int) -> bool:
    """Returns whether to go on to the next failure."""
    while True:
        key = _key(*(_UNACCEPTABLE if agenda.failures[at].obstacle else _ACCEPTABLE))
        if key == "q":
            return False
        action = {"a": agenda.accept, "r": agenda.reject, "s": agenda.clear}.get(key.lower())
        if action:
            action([at])
        elif not _relax(agenda, at):
            continue
        ruling = agenda.rulings.get(at)
        if ruling and key in "AL" and not ruling.rationale:
            agenda.explain([at], _ask_why(agenda.project, None, "Why?"))
        if not (ruling and ruling.left):
            return True
        lines = finding_lines(list(ruling.left), terminal.paint_for(sys.stderr))
        terminal.show("\n".join(["It would still fail:", *lines]))


def _relax(agenda: Agenda, at: int) -> bool:
    choices = agenda.choices(at)
    if not choices:
        terminal.say(f"No rule can loosen {place_of(agenda.failing(at)[0])}.")
        return False
    for number, choice in enumerate(choices, 1):
        terminal.show(one_line(f"  {number}  {choice.path}: {flow(choice.rule)[:100]}"))
    key = _key("Choose a number, or b to go back.", "b" + "123456789"[: len(choices)])
    return key != "b" and bool(agenda.relax([at], choices[int(key) - 1]))
