"""The output of the commands that print either text or JSON."""

from typing import Annotated, Literal

from typer import Option

from goldentool.cli import terminal
from goldentool.core.json_text import document

TextOrJson = Annotated[Literal["text", "json"], Option("--format", help="The form of the output.")]


def out_as(format: str, text: str, **fields: object) -> None:
    terminal.out(document(**fields) if format == "json" else text)
