"""`accept`."""

import sys

from typer import Exit

from goldentool.cli import terminal, writing
from goldentool.cli.options import Message, Selectors, Yes
from goldentool.cli.reporting import is_for_the_eye
from goldentool.core.plain import count, some_of
from goldentool.review import acceptance
from goldentool.review.text import acceptance_text
from goldentool.store.project import Project


def accept(selectors: Selectors = None, message: Message = None, yes: Yes = False) -> None:
    """Take the last batch as shown: its recordings, changed outputs and edited prompt.

    It makes no call, and leaves out errors and broken checks.

    \b
    Examples:
      goldentool run --live --changes
      goldentool accept -m "the prompt now asks for one sentence"
      goldentool accept 'triage/refund-*' -m "refunds now name the card" --yes
    """
    project, texts = Project.open(), selectors or []
    writing.require_rationale_source(project, message)
    plan = acceptance.plan(project, texts)
    terminal.show(acceptance_text(plan, terminal.paint_for(sys.stderr), is_for_the_eye("text")))
    if plan.is_empty:
        raise Exit(1 if plan.left_out else 0)
    terminal.confirm("Accept this?", yes)
    written = acceptance.apply(project, plan, texts, writing.rationale(project, message))
    terminal.warn(*written.warnings)
    terminal.say(
        f"Staged with {count(len(written.entries), 'audit entry', 'audit entries')}; commit when ready."
    )
    if code := acceptance.unstaged_code(project):
        terminal.say(f"Not staged: {some_of(code, 5)}. If the batch ran with that, git add it too.")
