"""`init`."""

from typing import Annotated

from typer import Option

from goldentool.cli import terminal, writing
from goldentool.cli.options import Message, Yes
from goldentool.core.errors import GoldenError
from goldentool.project.ci import DEFAULT_MAX_CALLS, Ci
from goldentool.project.codeowners import has_owners
from goldentool.project.diff_driver import has_diff_driver
from goldentool.project.hosts import HostName
from goldentool.project.init import POLICY, initialise
from goldentool.store.project import Project


def init(
    main_branch: Annotated[
        str | None, Option(metavar="NAME", help="The branch whose audit trail is permanent.")
    ] = None,
    here: Annotated[
        bool, Option("--here", help="Put golden/ in this folder, as one of the repository's suites.")
    ] = False,
    hooks: Annotated[bool, Option(help="Install the git hooks in this clone.")] = True,
    diff_driver: Annotated[
        bool | None, Option(help="Have `git diff` show fixtures by structure in this clone.")
    ] = None,
    ci: Annotated[HostName | None, Option(help="Write a CI workflow for this host.")] = None,
    install_from: Annotated[
        str | None,
        Option(metavar="URL", help="Where CI installs goldentool from: git+https://HOST/PATH@COMMIT."),
    ] = None,
    max_calls: Annotated[
        int | None, Option(min=1, help=f"The cap on CI's scheduled live run; at first {DEFAULT_MAX_CALLS}.")
    ] = None,
    codeowners: Annotated[
        str | None, Option(metavar="OWNER", help="Who reviews golden/: @user, @org/team or an email address.")
    ] = None,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Set up golden/, the git hooks and CI. In a fresh clone, it installs the hooks.

    \b
    Examples:
      goldentool init
      goldentool init --here
      goldentool init --diff-driver
      goldentool init --ci github --codeowners @org/team --install-from git+https://HOST/PATH@COMMIT
    """
    if not ci and (install_from is not None or max_calls):
        raise GoldenError("--install-from and --max-calls are for the CI workflow; add --ci github or gitlab")
    project = Project.open()
    may_ask = terminal.is_interactive() and not yes
    if diff_driver is None and (yes or may_ask) and not has_diff_driver(project):
        diff_driver = yes or terminal.agrees("Have `git diff` show fixtures by structure in this clone?")
    if ci and codeowners is None and may_ask and not has_owners(project.within("").work_tree(), ci):
        question = "Who must review golden/, for CODEOWNERS? (@user or @org/team; Enter skips)"
        codeowners = terminal.ask(question) or None
    workflow = Ci(ci, install_from, max_calls) if ci else None
    written = initialise(project, main_branch, hooks, message, workflow, codeowners, diff_driver, here)
    writing.report_written(written)
    if ci and not has_owners(project.within("").work_tree(), ci):
        terminal.say("To require a named reviewer for golden/, add: --codeowners @org/team")
    terminal.say(POLICY)
    if written.entries:
        terminal.say("Next: goldentool new RULESET --python MODULE:FUNCTION")
