"""`demo`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from goldentool.cli import terminal
from goldentool.cli.options import Yes
from goldentool.core.plain import indented, one_line
from goldentool.project.demo import DemoStep, run_demo


def demo(
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="By default, a new temporary folder.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Build an example repository, and show what goldentool does in it.

    It works offline, with no key, and leaves your git settings alone.

    \b
    Example:
      goldentool demo my-demo
    """
    paint = terminal.paint()

    def tell(event: DemoStep) -> None:
        forms = {
            "heading": "\n" + paint(f"== {event.text}", "bold"),
            "edit": paint(f"(edit) {event.text}", "dim"),
            "command": paint(f"$ {event.text}", "cyan"),
        }
        terminal.out(forms.get(event.kind) or "  " + indented(event.text, 2))

    root = run_demo(folder, tell)
    terminal.out(f"\nThe repository is in {one_line(str(root))}. Try `goldentool log` there.")
