"""`import`."""

from typing import Annotated

from typer import Argument, Option

from goldentool.authoring.importing import import_runs
from goldentool.cli import terminal, writing
from goldentool.cli.options import Message, RulesetName, Yes
from goldentool.core.registry import IMPORTERS
from goldentool.store.project import Project

_FORMATS = f"Read the file as {', '.join(IMPORTERS.keys)}, promptfoo or a plug-in's format."


def import_(
    ruleset: RulesetName,
    file: Annotated[
        str, Argument(metavar="FILE", help="JSON Lines, a JSON array, CSV or spans; - is stdin.")
    ],
    learn: Annotated[
        bool, Option("--learn", help="Take lines with one id as approved draws, and learn rules from them.")
    ] = False,
    format: Annotated[str | None, Option("--as", "--format", metavar="NAME", help=_FORMATS)] = None,
    replace: Annotated[
        bool, Option("--replace", help="Replace the input and expectation of ids that exist.")
    ] = False,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Make fixtures from a file of approved runs: all of them, or none.

    \b
    Examples:
      goldentool import triage cases.csv -m "cases agreed with support"
      goldentool import agent good-runs.jsonl --learn -m "approved conversations"
      goldentool import chat promptfooconfig.yaml --as promptfoo -m "moving in"
    """
    project = Project.open()
    if format == "promptfoo":
        from goldentool.cli.promptfoo import import_promptfoo

        return import_promptfoo(project, ruleset, file, writing.rationale(message))
    teacher = offer = None
    if learn or terminal.is_interactive():
        from goldentool.cli.learn import teachers

        teacher, offer = teachers(learn, yes)
    written = import_runs(project, ruleset, file, format, replace, writing.rationale(message), teacher, offer)
    return writing.report_written(written)
