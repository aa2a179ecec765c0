"""`justify`."""

from typing import Annotated

from typer import Option

from goldentool.authoring.justify import justify_edits
from goldentool.cli import terminal, writing
from goldentool.cli.options import Message, Selectors, Yes
from goldentool.store.project import Project


def justify(
    selectors: Selectors = None,
    base: Annotated[
        str | None, Option(metavar="REV", help="Cover all that differs from this branch or commit.")
    ] = None,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Give the rationale for edits made by hand, committed or not.

    \b
    Examples:
      goldentool justify -m "refunds over 100 now escalate"
      goldentool justify triage/refund -m "why this one changed"
      goldentool justify --base origin/main -m "why this branch changes them"
    """
    project, rationale = Project.open(), writing.rationale(message, "Why did these change?")
    written = justify_edits(project, selectors or [], base, rationale)
    writing.report_written(written)
    if not written.entries and not written.notes:
        terminal.say("Nothing needs a rationale.")
