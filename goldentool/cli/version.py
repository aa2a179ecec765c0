"""`version`."""

from typing import Annotated

from typer import Argument, Exit, Option

from goldentool.audit.tags.states import Versions
from goldentool.cli import terminal, writing
from goldentool.cli.app import new_app
from goldentool.cli.listing import TextOrJson, out_as
from goldentool.cli.options import Message, RulesetName, Yes
from goldentool.cli.release import Push, announce, split_version
from goldentool.core.errors import GoldenError
from goldentool.core.plain import table
from goldentool.release.activation import retire_version
from goldentool.release.lifecycle import open_next_version, withdraw_request
from goldentool.store.project import Project

app = new_app("Open, list, withdraw and retire versions.")


@app.command()
def new(
    ruleset: RulesetName,
    patch: Annotated[
        bool, Option("--patch", help="Open v1.1 after v1. It displaces no later version.")
    ] = False,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Open the next version, so that the ruleset can change again.

    \b
    Examples:
      goldentool version new triage
      git switch -c triage-v1 golden/triage/v1 && goldentool version new triage --patch
    """
    opened = open_next_version(Project.open(), ruleset, patch)
    for number in opened.passed_over:
        terminal.warn(f"this branch lacks what v{number} changed; to keep that, merge it first")
    terminal.say(f"{ruleset} v{opened.number} is open, and staged.")


@app.command("list")
def list_(ruleset: RulesetName, format: TextOrJson = "text") -> None:
    """List the versions with their state, signer and date.

    \b
    Example:
      goldentool version list triage
    """
    versions = Versions.here(Project.open(), ruleset).all()
    if not versions:
        raise GoldenError(f"there is no ruleset {ruleset!r}")
    rows = ((f"v{v.number}", v.state, v.signer or "", v.date or "", v.problem or "") for v in versions)
    out_as(format, table(rows), versions=versions)
    raise Exit(2 if any(version.problem for version in versions) else 0)


@app.command()
def withdraw(ruleset: RulesetName, message: Message = None, yes: Yes = False) -> None:
    """Take back a request that has not reached the main branch.

    \b
    Example:
      goldentool version withdraw triage
    """
    version = withdraw_request(Project.open(), ruleset)
    terminal.say(f"The request is withdrawn, and {ruleset} v{version} is open again.")


@app.command()
def retire(
    ruleset: RulesetName,
    version: Annotated[str | None, Argument(metavar="[vN]", help="By default, the active version.")] = None,
    push: Push = False,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Roll back: retire a version with a signed tag, so that the one before is active.

    \b
    Example:
      goldentool version retire triage -m "v2 misroutes refunds"
    """
    project = Project.open()
    name, number = split_version(f"{ruleset}@{version}" if version else ruleset)
    announce(project, retire_version(project, name, number, writing.rationale(project, message)), push)
