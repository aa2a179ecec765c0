"""`new`."""

import shlex
from typing import Annotated

from typer import Option

from goldentool.authoring.rulesets import new_ruleset
from goldentool.cli import terminal, writing
from goldentool.cli.options import Message, RulesetName, Yes
from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.core.values import Json
from goldentool.store.project import Project

_FROM = "Adopt a template. Shipped: ticket-triage, invoice-extraction, tool-agent."


def new(
    ruleset: RulesetName,
    python: Annotated[str | None, Option(metavar="MODULE:FUNCTION", help="A Python target.")] = None,
    command: Annotated[str | None, Option(metavar="CMD", help="A command that reads JSON on stdin.")] = None,
    http: Annotated[str | None, Option(metavar="URL", help="An endpoint that is sent JSON.")] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="Test a prompt, prompt.md, on this model.")
    ] = None,
    source: Annotated[str | None, Option("--from", metavar="TEMPLATE@vN", help=_FROM)] = None,
    repo: Annotated[
        str | None, Option(metavar="URL", help="The git repository that has the template.")
    ] = None,
    template: Annotated[bool, Option("--template", help="Make it a template that others can adopt.")] = False,
    is_open: Annotated[
        bool, Option("--open", help="Do not seal it: only model calls are replayed, and the rest go out.")
    ] = False,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Make a ruleset: one feature under test.

    \b
    Examples:
      goldentool new triage --python app.triage:handle
      goldentool new triage --command "node triage.js"
      goldentool new invoices --from invoice-extraction
    """
    try:
        argv = shlex.split(command) if command is not None else None
    except ValueError as error:
        raise GoldenError(f"--command: {error}") from None
    kinds: dict[str, Json] = {
        "python": python,
        "command": argv,
        "http": http and {"url": http},
        "prompt": model and {"file": "prompt.md", "model": model},
    }
    target = {kind: settings for kind, settings in kinds.items() if settings is not None}
    if len(target) > 1 or (repo and not source):
        raise GoldenError("give one of --python, --command, --http and --model; --repo goes with --from")
    project = Project.open()
    if source:
        from goldentool.release.templates import adopt

        written = adopt(project, ruleset, source, repo, target, not is_open, message)
    else:
        written = new_ruleset(project, ruleset, target, template, not is_open, message)
    writing.report_written(written)
    expectation = "--call" if target else "--output JSON"
    step = f"run {ruleset}" if source else f"add {ruleset}/ID --input JSON {expectation} -m WHY"
    terminal.say(f"Its rules are in {layout.ruleset_file(ruleset)}. Next: goldentool {step}")
    if target and not source:
        terminal.say(f"Or, from a file of questions: goldentool import {ruleset} FILE --call -m WHY")
