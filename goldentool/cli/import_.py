"""`import`."""

from typing import Annotated

from typer import Argument, Option

from goldentool.authoring.import_preview import preview_text
from goldentool.authoring.importing import import_runs, preview_import
from goldentool.cli import terminal, writing
from goldentool.cli.options import IgnoredParts, Maps, MaxCalls, Message, RulesetName, Yes
from goldentool.core.errors import GoldenError
from goldentool.core.registry import IMPORTERS
from goldentool.importers.reading import RunFile
from goldentool.store.project import Project

_FORMATS = f"Read the file as {', '.join(IMPORTERS.keys)}, promptfoo or a plug-in's format."


def import_(
    ruleset: RulesetName,
    file: Annotated[
        str, Argument(metavar="FILE", help="JSON, YAML, CSV or another tool's export; - is stdin.")
    ],
    call: Annotated[
        bool, Option("--call", help="FILE has inputs alone: expect what the target gives, and record it.")
    ] = False,
    max_calls: MaxCalls = None,
    learn: Annotated[
        bool, Option("--learn", help="Take lines with one id as approved draws, and learn rules from them.")
    ] = False,
    format: Annotated[str | None, Option("--as", "--format", metavar="NAME", help=_FORMATS)] = None,
    maps: Maps = None,
    ignored: IgnoredParts = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show how the first runs are understood, and write nothing.")
    ] = False,
    replace: Annotated[
        bool, Option("--replace", help="Replace the input and expectation of ids that exist.")
    ] = False,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Make fixtures from a file of questions, or of approved runs. It takes all the runs, or none.

    \b
    Examples:
      goldentool import faq questions.txt --call -m "the first thirty"
      goldentool import triage cases.csv -m "cases agreed with support"
      goldentool import agent good-runs.jsonl --learn -m "approved conversations"
      goldentool import faq log.json --map 'input=$.question' --map 'output=$.answer' --dry-run
      goldentool import chat promptfooconfig.yaml --as promptfoo -m "moving in"
    """
    project = Project.open()
    if max_calls is not None and not call:
        raise GoldenError("--max-calls goes with --call")
    if format == "promptfoo":
        if call or dry_run or maps or ignored:
            raise GoldenError("--call, --dry-run, --map and --ignore-part do not go with --as promptfoo")
        from goldentool.cli.promptfoo import import_promptfoo

        return import_promptfoo(project, ruleset, file, writing.rationale(project, message))
    runs = RunFile(file, format, maps or (), ignored or ())
    if call:
        from goldentool.cli.questions import import_by_calling

        return import_by_calling(project, ruleset, runs, replace, dry_run, learn, max_calls, message, yes)
    if dry_run:
        preview = preview_import(project, ruleset, runs, replace, learn)
        terminal.out(preview_text(preview))
        terminal.warn(*preview.warnings)
        if preview.refusal:
            raise preview.refusal
        return None
    teacher = offer = None
    if learn or terminal.is_interactive():
        from goldentool.cli.learn import teachers

        teacher, offer = teachers(learn, yes)
    written = import_runs(
        project, ruleset, runs, replace, writing.rationale(project, message), teacher, offer
    )
    return writing.report_written(written)
