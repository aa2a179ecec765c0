"""`call`."""

from typing import Annotated

from typer import Exit, Option

from goldentool.cli import terminal
from goldentool.cli.options import Documents, MaxCalls, Pins, RulesetName, Yes, json_option, read_documents
from goldentool.cli.progress import progress_bar, say_usage
from goldentool.core.fixture import expectation_of
from goldentool.core.plain import safe
from goldentool.history.calling import call_and_keep
from goldentool.store.project import Project
from goldentool.store.yaml.writing import yaml_text


def call(
    ruleset: RulesetName,
    input: Annotated[str, Option("--input", metavar="JSON", help="The input, or @FILE.")],
    document: Documents = None,
    dataset: Pins = None,
    max_calls: MaxCalls = None,
    yes: Yes = False,
    live: Annotated[bool, Option("--live", hidden=True)] = True,
) -> None:
    """Run a target once, live, on any input. It keeps the run and prints its id.

    \b
    Examples:
      goldentool call triage --input '{"ticket": "Where is my parcel?"}'
      goldentool call invoices --input '{}' --document scan.pdf
    """
    value, documents = json_option(input, "--input"), read_documents(document)
    with progress_bar(yes) as progress:
        raw, usage = call_and_keep(
            Project.open(), ruleset, value, documents, dataset or [], max_calls, progress
        )
    said = f"error: {raw.error}" if raw.error else yaml_text(expectation_of(raw.outcome, False)).rstrip()
    terminal.show(safe(said))
    say_usage(usage if usage and usage.calls else None)
    terminal.out(raw.id)
    raise Exit(1 if raw.error else 0)
