"""`vault`."""

from typing import Annotated

from typer import Argument

from goldentool.cli import terminal
from goldentool.cli.app import new_app
from goldentool.core.plain import count
from goldentool.history import sync
from goldentool.store.project import Project

app = new_app("Share the vault, and its erasures, through a git remote.")

Remote = Annotated[
    str | None, Argument(metavar="[REMOTE]", help="A URL or a remote's name. By default, vault.remote.")
]


@app.command()
def push(remote: Remote = None) -> None:
    """Apply the remote's erasures, then send ours and the new content.

    \b
    Example:
      goldentool vault push
    """
    sent = sync.push(Project.open(), remote)
    terminal.say(f"Pushed {count(sent.content, 'item')} and {count(sent.erasures, 'erasure')}.")
    if sent.erasures:
        terminal.say("The remote keeps erased objects until it prunes; see hooks/post-receive in goldentool.")


@app.command()
def pull(remote: Remote = None) -> None:
    """Apply every erasure, then fetch the content that this clone lacks.

    \b
    Example:
      goldentool vault pull
    """
    got = sync.pull(Project.open(), remote)
    terminal.say(f"Pulled {count(got.content, 'item')}, and applied {count(got.erasures, 'erasure')}.")
