"""`learn`."""

from typing import Annotated

from typer import Option

from goldentool.cli import terminal, writing
from goldentool.cli.options import Message, Selectors, Yes
from goldentool.cli.strength import say_strength
from goldentool.learning.proposal import Choice, Disagreement, Proposal
from goldentool.learning.teaching import learn_from_batch
from goldentool.learning.text import decision_text, proposal_text, unguarded_facts
from goldentool.runner.selection import select
from goldentool.store.project import Project


class TerminalTeacher:
    """--yes confirms the proposal. It never loosens a decision: only a person at a terminal can."""

    def __init__(self, yes: bool) -> None:
        self._yes = yes

    def decide(self, decision: Disagreement) -> Choice:
        if self._yes or not terminal.is_interactive():
            return Choice.KEEP
        terminal.show(decision_text(decision))
        return Choice.ALLOW if terminal.agrees("Are they all acceptable?") else Choice.KEEP

    def approve(self, ruleset: str, proposal: Proposal) -> None:
        terminal.out(proposal_text(ruleset, proposal))
        terminal.warn(*unguarded_facts(ruleset, proposal))
        if proposal.ruleset or proposal.fixtures:
            terminal.confirm("Write these rules?", self._yes)


def learn(
    selectors: Selectors = None,
    batch: Annotated[
        str | None, Option(metavar="ID", help="Learn from this batch, and not the last.")
    ] = None,
    without: Annotated[
        list[str] | None, Option(metavar="DRAW|RUN", help="Leave out a draw that is not acceptable.")
    ] = None,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Turn the last sample's draws, which you approve, into the strictest rules that they all pass.

    \b
    Example:
      goldentool sample triage -n 5 --live
      goldentool learn triage --without 3 -m "wording varies between draws"
    """
    project, rationale = Project.open(), writing.rationale(message)
    groups = select(project, selectors or [])
    written = learn_from_batch(project, groups, batch, set(without or ()), rationale, TerminalTeacher(yes))
    writing.report_written(written)
    say_strength(project, [group.ruleset for group in groups])
