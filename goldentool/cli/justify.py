"""`justify`."""

from functools import partial
from typing import Annotated

from typer import Option

from goldentool.audit.rule import JUSTIFY
from goldentool.authoring.justify import justify_edits
from goldentool.cli import terminal, writing
from goldentool.cli.options import Message, Selectors, Yes
from goldentool.core.errors import GoldenError
from goldentool.core.plain import some_of
from goldentool.store.project import Project
from goldentool.store.subfolders import folders_below, require_own_suite


def justify(
    selectors: Selectors = None,
    base: Annotated[
        str | None, Option(metavar="REV", help="Cover all that differs from this branch or commit.")
    ] = None,
    staged: Annotated[
        bool, Option("--staged", "--cached", help="Cover what is staged, and stage no other edit.")
    ] = False,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Give the rationale for edits made by hand, committed or not.

    Without -m, it settles a clean merge or a revert from the reasons that exist.

    \b
    Examples:
      goldentool justify -m "refunds over 100 now escalate"
      goldentool justify triage/refund -m "why this one changed"
      goldentool justify --base origin/main -m "why this branch changes them"
    """
    project = Project.open()
    require_own_suite(project, project.work_tree())
    run = partial(justify_edits, project, selectors or [], base, staged=staged)
    written, unexplained = run(None if message is None else writing.rationale(project, message))
    writing.report_written(written)
    did_something = written.entries or written.notes
    names = some_of([subject.label for subject in unexplained], 5)
    if unexplained and terminal.is_interactive():
        writing.report_written(run(writing.rationale(project, None, f"Why did {names} change?")).written)
    elif unexplained and did_something:
        terminal.warn(f"the change to {names} still needs a rationale: {JUSTIFY}")
    elif unexplained:
        raise GoldenError(f'the change to {names} needs a rationale that says why: -m "..."')
    elif not did_something:
        terminal.say("Nothing needs a rationale.")
        if folders := folders_below(project):
            terminal.say(f"That is for this suite. Those in {folders} are justified from their own folders.")
