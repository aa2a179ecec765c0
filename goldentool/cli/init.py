"""`init`."""

from typing import Annotated

from typer import Option

from goldentool.cli import terminal
from goldentool.cli.options import Message, Yes
from goldentool.store.project import Project
from goldentool.workflows.setup.init import POLICY, initialise


def init(
    main_branch: Annotated[
        str | None, Option(metavar="NAME", help="The branch whose audit trail is permanent.")
    ] = None,
    hooks: Annotated[bool, Option(help="Install the git hooks in this clone.")] = True,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Set up golden/ and the git hooks. In a fresh clone, it installs the hooks.

    \b
    Examples:
      goldentool init
    """
    written = initialise(Project.open(), main_branch, hooks, message)
    terminal.report_written(written)
    terminal.say(POLICY)
    if written.entries:
        terminal.say("Next: goldentool new RULESET --python MODULE:FUNCTION")
