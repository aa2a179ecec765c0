"""The list of commands. A command's module is imported only when that command is used."""

from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from goldentool.cli.debug import show_log
from goldentool.cli.usage import PlainCommand

PANELS = {
    "Every day": ("run", "accept", "review", "add", "compare"),
    "Start": ("demo", "init", "new", "import", "status"),
    "Author": ("edit", "mv", "rm", "justify", "record"),
    "Tune the rules": ("sample", "learn", "strength", "calibrate"),
    "Inspect": ("list", "show", "log", "diff", "report"),
    "Guard": ("hook", "verify"),
    "Release": ("request", "activate", "version", "signers", "dataset"),
    "Real traffic": ("call", "traces", "runs", "vault"),
}
COMMANDS = [name for names in PANELS.values() for name in names]
# A command is the function of its name, or the sub-application `app`, in the module of its name or in these.
_SHARED_MODULES = {
    "edit": ("mv", "rm"),
    "browse": ("list", "show", "log"),
    "verify": ("hook",),
    "release": ("request", "activate"),
}


def new_app(help: str | None = None) -> typer.Typer:
    return typer.Typer(help=help, add_completion=False, no_args_is_help=bool(help), rich_markup_mode=None)


@cache
def _command(cmd_name: str, debug: Any) -> Any:
    name = cmd_name + "_" if cmd_name in ("import", "list") else cmd_name
    home = next((module for module, names in _SHARED_MODULES.items() if cmd_name in names), name)
    module = import_module(f"goldentool.cli.{home}")
    found = getattr(module, "app", None) or getattr(module, name)
    if isinstance(found, typer.Typer):
        for registered in found.registered_commands:
            registered.cls = PlainCommand
        command: Any = typer.main.get_group(found)
    else:
        single = new_app()
        single.command(cmd_name, cls=PlainCommand)(found)
        command = typer.main.get_command(single)
    command.name = cmd_name
    for each in (command, *getattr(command, "commands", {}).values()):
        each.params.append(debug)
    return command


class _LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            self.commands = dict.fromkeys(COMMANDS)  # type: ignore[assignment]  # for "did you mean"
            return None
        return _command(cmd_name, next(option for option in self.params if option.name == "debug"))

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """The commands come before the options."""
        for panel, names in PANELS.items():
            rows = [(name.ljust(9), self.get_command(ctx, name).get_short_help_str(120)) for name in names]
            with formatter.section(panel):
                formatter.write_dl(rows)
        with formatter.section("Options"):
            formatter.write_dl([row for each in self.get_params(ctx) if (row := each.get_help_record(ctx))])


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
    debug: Annotated[
        bool, typer.Option("--debug", callback=show_log, expose_value=False, help="Log each step to stderr.")
    ] = False,
) -> None:
    """Golden fixtures for LLM features and agents, kept and audited in your git repository.

    New here? Try `goldentool demo`. `goldentool COMMAND --help` has examples.
    """


# Typer would build every option anew each time that a process runs a command.
_built = cache(typer.main.get_command)


def run_app(arguments: list[str]) -> int:
    try:
        _built(app)(arguments, prog_name="goldentool")
    except SystemExit as leaving:
        return int(leaving.code or 0)
    return 0
