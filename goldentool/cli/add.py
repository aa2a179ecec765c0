"""`add`."""

from typing import Annotated

from typer import Option

from goldentool.authoring.fixtures import add_fixture
from goldentool.cli import terminal
from goldentool.cli.fields import fields_from
from goldentool.cli.options import (
    Description,
    Documents,
    Failure,
    FixtureName,
    Ignore,
    InputJson,
    MaxCalls,
    Message,
    OutputJson,
    Pins,
    Tags,
    ToolsJson,
    Yes,
    read_documents,
)
from goldentool.core.errors import GoldenError
from goldentool.core.plain import safe
from goldentool.core.values import Json
from goldentool.runner.selection import new_fixture
from goldentool.store.project import Project
from goldentool.store.yaml.writing import dump


def add(
    name: FixtureName,
    input: InputJson = None,
    output: OutputJson = None,
    failure: Failure = None,
    call: Annotated[
        bool, Option("--call", help="Expect what the target gives now, and record its model calls.")
    ] = False,
    from_run: Annotated[
        str | None, Option(metavar="RUN", help="Save a stored run. --output corrects it.")
    ] = None,
    sealed: Annotated[
        bool, Option("--sealed", help="With --from-run: the input and expectation go to the vault too.")
    ] = False,
    replace: Annotated[
        bool | None,
        Option(
            "--replace/--no-replace", help="With --from-run: swap likely personal data for synthetic values."
        ),
    ] = None,
    tools: ToolsJson = None,
    document: Documents = None,
    dataset: Pins = None,
    ignore: Ignore = None,
    tag: Tags = None,
    description: Description = None,
    max_calls: MaxCalls = None,
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Add a fixture: an input, and the output or failure that it should give.

    \b
    Examples:
      goldentool add triage/refund --input '{"ticket": "..."}' --call -m "incident 12"
      goldentool add triage/empty --input '{"ticket": ""}' --failure EMPTY_TICKET -m "edge case"
      goldentool add invoices/a --input '{}' --document a.pdf --output @a.json -m "new layout"
      goldentool add triage/seen --from-run RUN -m "seen in production"
    """
    if (output is not None) + bool(failure) + call > 1 or (
        from_run and (call or input is not None or document)
    ):
        raise GoldenError("give --input with one of --output, --failure and --call, or else --from-run")
    if (input is None and not from_run) or (sealed and not from_run):
        raise GoldenError(
            "--sealed goes with --from-run" if sealed else "a fixture needs --input, or --from-run"
        )
    documents = read_documents(document)
    fields = fields_from(input, output, failure, tools, documents, dataset, ignore, tag, description)
    project, subject = Project.open(), new_fixture(name)
    terminal.require_rationale_source(message)
    if from_run:
        from goldentool.cli.from_run import save_run

        return terminal.report_written(
            save_run(project, subject, from_run, fields, sealed, replace, message, yes)
        )
    if not call:
        return terminal.report_written(add_fixture(project, subject, fields, terminal.rationale(message)))
    from goldentool.authoring.called import add_by_calling
    from goldentool.cli.progress import say_usage

    def approve(expect: Json) -> str:
        terminal.show(safe(dump(expect).decode().rstrip()))
        terminal.confirm("Is this what it should give?", yes, required=False)
        return terminal.rationale(message)

    written, usage = add_by_calling(project, subject, fields, max_calls, approve)
    say_usage(usage if usage and usage.calls else None)
    return terminal.report_written(written)
