"""`add`."""

from typing import Annotated

from typer import Option

from goldentool.authoring.fixtures import FixtureFields, add_fixture
from goldentool.cli import options, terminal, writing
from goldentool.cli.options import json_option, read_documents
from goldentool.core.errors import GoldenError
from goldentool.core.plain import safe
from goldentool.core.values import Json
from goldentool.runner.selection import new_fixture
from goldentool.store.project import Project
from goldentool.store.yaml.writing import yaml_text

_REPLACE = "With --from-run: swap likely personal data for synthetic values."


def add(
    name: options.FixtureName,
    input: options.InputJson = None,
    output: options.OutputJson = None,
    failure: options.Failure = None,
    call: Annotated[
        bool, Option("--call", help="Expect what the target gives now, and record its requests.")
    ] = False,
    learn: Annotated[
        bool, Option("--learn", help="With --call: give an agent's run starting rules.")
    ] = False,
    from_run: Annotated[
        str | None, Option(metavar="RUN", help="Save a stored run. --output corrects it.")
    ] = None,
    sealed: Annotated[
        bool, Option("--sealed", help="With --from-run: the input and expectation go to the vault too.")
    ] = False,
    replace: Annotated[bool | None, Option("--replace/--no-replace", help=_REPLACE)] = None,
    tools: options.ToolsJson = None,
    document: options.Documents = None,
    dataset: options.Pins = None,
    ignore: options.Ignore = None,
    tag: options.Tags = None,
    description: options.Description = None,
    origin: options.ExpectationOrigin = None,
    max_calls: options.MaxCalls = None,
    message: options.Message = None,
    yes: options.Yes = False,
) -> None:
    """Add a fixture: an input, and the output or failure that it should give.

    \b
    Examples:
      goldentool add triage/refund --input '{"ticket": "..."}' --call -m "incident 12"
      goldentool add triage/empty --input '{"ticket": ""}' --failure EMPTY_TICKET -m "edge case"
      goldentool add invoices/a --input '{}' --document a.pdf --output @a.json -m "new layout"
      goldentool add triage/seen --from-run RUN -m "seen in production"
    """
    endings = (output is not None) + bool(failure) + call
    if endings > 1 or (from_run and (call or input is not None or document)):
        raise GoldenError("give --input with one of --output, --failure and --call, or else --from-run")
    if sealed and not from_run:
        raise GoldenError("--sealed goes with --from-run")
    if learn and not call:
        raise GoldenError("--learn goes with --call")
    if learn and not (yes or terminal.is_interactive()):
        # Found after the call, this would throw away a run that was paid for and has had its effects.
        raise GoldenError("--learn asks before it writes rules. There is no terminal to ask on; pass --yes.")
    if input is None and not from_run:
        raise GoldenError("a fixture needs --input, or --from-run")
    documents = read_documents(document)
    values = json_option(input, "--input"), json_option(output, "--output"), json_option(tools, "--tools")
    fields = FixtureFields(
        *values, failure, documents, dataset or [], ignore or [], tag or [], description, origin
    )
    project, subject = Project.open(), new_fixture(name)
    writing.require_rationale_source(project, message)
    # The two other ways to add load the providers' readers or the runner, which a plain `add` does not need.
    if from_run:
        from goldentool.cli.from_run import save_run

        written = save_run(project, subject, from_run, fields, sealed, replace, message, yes)
    elif call:
        from goldentool.authoring.called import add_by_calling
        from goldentool.cli.learn import teachers
        from goldentool.cli.progress import progress_bar, say_usage

        def approve(expect: Json) -> str:
            terminal.show(safe(yaml_text(expect).rstrip()))
            terminal.confirm("Is this what it should give?", yes, required=False)
            return writing.rationale(project, message)

        teacher, offer = teachers(learn, yes)
        with progress_bar(yes) as progress:
            written, usage = add_by_calling(
                project, subject, fields, max_calls, approve, progress, teacher or offer
            )
        say_usage(usage if usage and usage.calls else None)
    else:
        written = add_fixture(project, subject, fields, writing.rationale(project, message))
    writing.report_written(written)
