"""`signers`."""

from typing import Annotated

from typer import Argument, Option

from goldentool.audit.tags.trust import Trust
from goldentool.cli import terminal, writing
from goldentool.cli.app import new_app
from goldentool.cli.listing import TextOrJson, out_as
from goldentool.cli.options import Message, Yes
from goldentool.core.plain import table
from goldentool.release.signers import add_signer, end_signer, list_keys
from goldentool.store.project import Project

app = new_app("Manage who may activate a version.")

Who = Annotated[
    str, Argument(metavar="SIGNER", help="An email address, a fingerprint or a public key's file.")
]


@app.command()
def add(
    key: Annotated[
        str | None, Argument(metavar="[KEY_FILE]", help="A public key. By default, git's signing key.")
    ] = None,
    principal: Annotated[str | None, Option(metavar="EMAIL", help="Whose SSH key it is.")] = None,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Allow an SSH or GPG key to activate.

    \b
    Examples:
      goldentool signers add -m "release manager"
      goldentool signers add lead.pub --principal lead@example.com -m "second signer"
    """
    project = Project.open()
    writing.report_written(add_signer(project, key, principal, writing.rationale(project, message)))


@app.command("list")
def list_(format: TextOrJson = "text") -> None:
    """List the allowed, retired and revoked keys.

    \b
    Example:
      goldentool signers list
    """
    keys = list_keys(Trust.of(Project.open().work_tree()))
    out_as(format, table((k.principal, k.state, k.kind, k.fingerprint) for k in keys), signers=keys)
    if not keys:
        terminal.say("Nobody may activate yet; see: goldentool signers add")


@app.command()
def retire(who: Who, message: Message = None, yes: Yes = False) -> None:
    """Stop a key from signing. The tags that it has signed stay valid, so fetch them first.

    \b
    Example:
      goldentool signers retire lead@example.com -m "left the team"
    """
    project = Project.open()
    writing.report_written(end_signer(project, who, "retired", writing.rationale(project, message)))


@app.command()
def revoke(who: Who, message: Message = None, yes: Yes = False) -> None:
    """Distrust a key. The tags that it has signed need another signer's countersignature.

    \b
    Example:
      goldentool signers revoke lead@example.com -m "laptop stolen"
    """
    project = Project.open()
    writing.report_written(end_signer(project, who, "revoked", writing.rationale(project, message)))
