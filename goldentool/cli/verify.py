"""`verify`, and the help of `hook`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from goldentool.audit.notice import exit_code
from goldentool.audit.text import notices_text
from goldentool.audit.verify import verify_project
from goldentool.cli import terminal
from goldentool.cli.hook import run_hook
from goldentool.cli.listing import TextOrJson, out_as
from goldentool.store.project import Project


def verify(
    base: Annotated[
        str | None, Option(metavar="REV", help="Judge the result of merging HEAD into this.")
    ] = None,
    signers: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Trust these signers, in place of the main branch's.")
    ] = None,
    format: TextOrJson = "text",
) -> None:
    """Check that every change has its rationale, and that every tag holds.

    \b
    Examples:
      goldentool verify
      goldentool verify --base origin/main
    """
    notices = verify_project(Project.open(), base, [path.read_bytes() for path in signers or ()])
    code = exit_code(notices)
    text = "\n".join(filter(None, (notices_text(notices, terminal.paint()), "" if code else "verified")))
    out_as(format, text, holds=not code, notices=[notice.plain() for notice in notices])
    raise Exit(code)


def hook(name: Annotated[Literal["pre-commit", "pre-push", "pre-receive"], Argument()]) -> None:
    """What git's hooks call. `goldentool init` installs them.

    \b
    Example, in a server's hooks/pre-receive:
      exec goldentool hook pre-receive
    """
    raise Exit(run_hook(name, []))
