"""The list of commands. A command's module is imported only when that command is used."""

import gc
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

# name: (help panel, "module:function or sub-application")
COMMANDS = {
    "demo": ("Start", "demo:demo"),
    "init": ("Start", "init:init"),
    "new": ("Start", "new:new"),
    "status": ("Start", "status:status"),
    "add": ("Author", "add:add"),
    "import": ("Author", "import_:import_"),
    "edit": ("Author", "edit:edit"),
    "mv": ("Author", "edit:mv"),
    "rm": ("Author", "edit:rm"),
    "justify": ("Author", "justify:justify"),
    "run": ("Test", "run:run"),
    "review": ("Test", "review:review"),
    "sample": ("Test", "sample:sample"),
    "learn": ("Test", "learn:learn"),
    "record": ("Test", "record:record"),
    "calibrate": ("Test", "calibrate:calibrate"),
    "traces": ("Test", "traces:app"),
    "list": ("Inspect", "browse:list_"),
    "show": ("Inspect", "browse:show"),
    "log": ("Inspect", "browse:log"),
    "diff": ("Inspect", "diff:diff"),
    "report": ("Inspect", "report:report"),
    "hook": ("Guard", "verify:hook"),
    "verify": ("Guard", "verify:verify"),
    "request": ("Release", "release:request"),
    "activate": ("Release", "release:activate"),
    "version": ("Release", "version:app"),
    "signers": ("Release", "signers:app"),
    "dataset": ("Release", "dataset:app"),
    "call": ("Runs", "call:call"),
    "runs": ("Runs", "runs:app"),
    "vault": ("Runs", "vault:app"),
}


def new_app(help: str | None = None) -> typer.Typer:
    return typer.Typer(help=help, add_completion=False, no_args_is_help=bool(help), rich_markup_mode=None)


class _LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            self.commands = dict.fromkeys(COMMANDS)  # type: ignore[assignment]  # for "did you mean"
            return None
        module, _, name = COMMANDS[cmd_name][1].partition(":")
        found = getattr(import_module(f"goldentool.cli.{module}"), name)
        if isinstance(found, typer.Typer):
            command: Any = typer.main.get_group(found)
        else:
            single = new_app()
            single.command(cmd_name)(found)
            command = typer.main.get_command(single)
        command.name = cmd_name
        return command

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for panel in dict.fromkeys(panel for panel, _ in COMMANDS.values()):
            names = [name for name, (own, _) in COMMANDS.items() if own == panel]
            with formatter.section(panel):
                formatter.write_dl(
                    [(n.ljust(9), self.get_command(ctx, n).get_short_help_str(90)) for n in names]
                )


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"goldentool {version('goldentool')}")
        raise typer.Exit


app = typer.Typer(cls=_LazyGroup, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
def _goldentool(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Golden fixtures for LLM features and agents, kept and audited in your git repository.

    \b
    Examples:
      goldentool demo
      goldentool init && goldentool new triage --python app.triage:handle
      goldentool add triage/refund --input '{"ticket": "..."}' --call -m "first case"
      goldentool run
    """


def run_app(arguments: list[str]) -> int:
    # A large suite is many small objects that all stay alive, and the collector would walk them in vain.
    gc.set_threshold(200_000, 20, 20)
    try:
        app(arguments, prog_name="goldentool")
    except SystemExit as leaving:
        return int(leaving.code or 0)
    return 0
