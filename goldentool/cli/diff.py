"""`diff`."""

from typing import Annotated, Literal

from typer import Argument, Option

from goldentool.cli import terminal
from goldentool.core.errors import GoldenError
from goldentool.diff.formats.json import diff_json
from goldentool.diff.formats.markdown import diff_markdown
from goldentool.diff.formats.text import diff_text, file_text
from goldentool.store.project import Project

_SIDES = "Commits, branches or versions (RULESET@vN, RULESET@active). By default, HEAD and the work tree."


def diff(
    sides: Annotated[list[str] | None, Argument(metavar="[BASE [HEAD]]", help=_SIDES)] = None,
    staged: Annotated[
        bool, Option("--staged", "--cached", help="The index, in place of the work tree.")
    ] = False,
    direct: Annotated[bool, Option("--direct", help="BASE itself, in place of the merge base.")] = False,
    only: Annotated[
        list[str] | None, Option(metavar="SELECTOR", help="Only these fixtures. Repeatable.")
    ] = None,
    format: Annotated[
        Literal["text", "json", "markdown"], Option("--format", help="The form of the output.")
    ] = "text",
    git_driver: Annotated[bool, Option("--git-driver", hidden=True)] = False,
) -> None:
    """Show what a change does to the expectations, and why. Weakened tests come first.

    \b
    Examples:
      goldentool diff
      goldentool diff main --only 'triage/refund-*'
      goldentool diff origin/main HEAD --format markdown
      goldentool diff triage@v1 triage@v2
    """
    paint = terminal.paint()
    # git starts the driver once for each file, so it loads only its own part.
    if git_driver:
        from goldentool.diff.driver import file_change

        terminal.out(file_text(file_change(sides or []), paint))
        return
    from goldentool.diff.subfolders import compare_all

    found = compare_all(Project.open(), sides or [], only or [], staged, direct)
    formats = {"json": diff_json, "markdown": diff_markdown}
    terminal.out(formats[format](found) if format in formats else diff_text(found, paint))
    if found.problems:
        raise GoldenError(f"the diff is incomplete: {found.problems[0]}")
