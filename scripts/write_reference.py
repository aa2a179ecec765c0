"""Writes docs/commands.md from the commands' own help. A test fails when the two differ."""

from collections import Counter
from pathlib import Path
from typing import Any

import typer

from goldentool.cli.app import PANELS, app
from goldentool.cli.usage import Row

PAGE = Path(__file__).resolve().parent.parent / "docs/commands.md"
HEAD = """# Commands

`scripts/write_reference.py` writes this page. `goldentool COMMAND --help` adds examples.
"Takes" lists its [shared options](#shared-options), and all take [`--debug`](configuration.md#the-debug-log).
"""


def leaves(name: str) -> dict[str, Any]:
    command = typer.main.get_command(app).get_command(None, name)
    inner = getattr(command, "commands", {})
    return {f"{name} {word}": each for word, each in inner.items()} or {name: command}


def rows(command: Any) -> list[Row]:
    context = typer.Context(command, help_option_names=[])
    listed = command.argument_rows(context) + command.option_rows(context)
    return [row for row in listed if row[0] != "--debug"]


def items(listed: list[Row]) -> str:
    return "".join(f"- `{name}`: {meaning}\n" for name, meaning in listed)


def entry(name: str, command: Any, shared: list[Row]) -> list[str]:
    usage = " ".join([name, *command.collect_usage_pieces(typer.Context(command))[1:]])
    purpose = " ".join(command.help.partition("\b")[0].split())
    common = [name.split(",")[0].split()[0] for name, _ in filter(shared.__contains__, rows(command))]
    flags = ", ".join(f"`{name}`" for name in common if name.startswith("-"))
    own = items([row for row in rows(command) if row not in shared])
    return [f"### `{usage}`\n", purpose + (f" Takes {flags}.\n" if flags else "\n"), own]


def page() -> str:
    panels = {
        panel: {words: each for name in names for words, each in leaves(name).items()}
        for panel, names in PANELS.items()
    }
    uses = Counter(row for commands in panels.values() for each in commands.values() for row in rows(each))
    # An argument is not named under "Takes", so only one that many commands have is moved away from them.
    shared = [row for row, count in uses.most_common() if count > (1 if row[0].startswith("-") else 2)]
    parts = [HEAD]
    for panel, commands in panels.items():
        parts.append(f"## {panel}\n")
        parts += [part for name, each in commands.items() for part in entry(name, each, shared)]
    return "\n".join(filter(None, [*parts, "## Shared options\n", items(shared)]))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
