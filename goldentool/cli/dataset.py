"""`dataset`."""

from typing import Annotated

from typer import Argument

from goldentool.cli import terminal, writing
from goldentool.cli.app import new_app
from goldentool.cli.options import Message, Yes
from goldentool.core.plain import one_line
from goldentool.release.datasets import add_dataset
from goldentool.store.project import Project

app = new_app("Keep the reference data that a target reads.")


@app.command()
def add(
    name: Annotated[str, Argument(metavar="NAME[@VERSION]")],
    file: Annotated[str, Argument(metavar="FILE", help="CSV, JSON or YAML.")],
    message: Message = None,
    yes: Yes = False,
) -> None:
    """Add a version of a dataset, and print its pin and digest. A version never changes.

    \b
    Examples:
      goldentool dataset add prices prices.csv
      goldentool edit quotes/bulk --dataset prices@v1 -m "March price list"
    """
    dataset, written = add_dataset(Project.open(), name, file, message)
    writing.report_written(written)
    terminal.out(one_line(f"{dataset.pin} {dataset.digest}"))
