"""`learn`."""

from typing import Annotated

from typer import Option

from goldentool.cli import terminal, writing
from goldentool.cli.options import Message, Selectors, Yes
from goldentool.cli.strength import say_strength
from goldentool.core.errors import GoldenError
from goldentool.core.plain import one_line
from goldentool.learning.proposal import Disagreement, Proposal
from goldentool.learning.teaching import learn_from_batch, learn_from_fixtures
from goldentool.learning.text import decision_text, proposal_text, unguarded_facts
from goldentool.runner.selection import select
from goldentool.store.project import Project


class TerminalTeacher:
    """--yes confirms the proposal. It never loosens a decision: only a person at a terminal can."""

    def __init__(self, yes: bool) -> None:
        self._yes = yes

    def allows(self, decision: Disagreement) -> bool:
        if self._yes or not terminal.is_interactive():
            return False
        terminal.show(decision_text(decision))
        frees = f"{decision.path} may change state. Stop comparing its calls, in the whole ruleset?"
        question = one_line(frees) if decision.allow == "free" else "Are they all acceptable?"
        return terminal.agrees(question)

    def approve(self, ruleset: str, proposal: Proposal) -> bool:
        terminal.out(proposal_text(ruleset, proposal))
        terminal.warn(*unguarded_facts(ruleset, proposal))
        if proposal.ruleset or proposal.fixtures:
            terminal.confirm("Write these rules?", self._yes)
        return True


class OfferingTeacher(TerminalTeacher):
    """For an agent's run that is added without --learn. Unless a person agrees, it is stored as it is."""

    def approve(self, ruleset: str, proposal: Proposal) -> bool:
        if not proposal.ruleset and not proposal.fixtures:
            return False
        terminal.out(proposal_text(ruleset, proposal))
        return terminal.agrees("An agent seldom repeats a run exactly. Start with these rules?")


def teachers(asked: bool, yes: bool) -> tuple[TerminalTeacher | None, OfferingTeacher | None]:
    """For a command with --learn: its teacher or, where there is a person to ask, the one that offers."""
    if asked:
        return TerminalTeacher(yes), None
    return None, OfferingTeacher(yes) if terminal.is_interactive() and not yes else None


def learn(
    selectors: Selectors = None,
    batch: Annotated[
        str | None, Option(metavar="ID", help="Learn from this batch, and not the last.")
    ] = None,
    without: Annotated[
        list[str] | None, Option(metavar="DRAW|RUN", help="Leave out a draw that is not acceptable.")
    ] = None,
    stored: Annotated[
        bool, Option("--stored", help="Use no draws: propose starting rules for an agent's stored runs.")
    ] = False,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Turn the last sample's draws, which you approve, into the strictest rules that they all pass.

    \b
    Example:
      goldentool sample triage -n 5 --live
      goldentool learn triage --without 3 -m "wording varies between draws"
    """
    project = Project.open()
    rationale = writing.rationale(project, message)
    groups = select(project, selectors or [])
    if stored and (batch or without):
        raise GoldenError("--stored reads no batch, so it goes with neither --batch nor --without")
    if stored:
        written = learn_from_fixtures(project, groups, rationale, TerminalTeacher(yes))
    else:
        written = learn_from_batch(
            project, groups, batch, set(without or ()), rationale, TerminalTeacher(yes)
        )
    writing.report_written(written)
    say_strength(project, [group.ruleset for group in groups])
