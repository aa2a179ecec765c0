"""How a command's help spells its arguments and the values of its options."""

import re
from typing import Any

from typer.core import TyperCommand

Row = tuple[str, str]


class PlainCommand(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(_spelling(each, ctx) for each in self._listed(ctx, "argument"))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for title, rows in (("Arguments", self.argument_rows(ctx)), ("Options", self.option_rows(ctx))):
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def argument_rows(self, ctx: Any) -> list[Row]:
        explained = [each for each in self._listed(ctx, "argument") if each.help]
        return [(re.sub(r"^\[?(\w+)\]?\.*$", r"\1", _spelling(each, ctx)), each.help) for each in explained]

    def option_rows(self, ctx: Any) -> list[Row]:
        return [_option_row(each, ctx) for each in self._listed(ctx, "option")]

    def _listed(self, ctx: Any, kind: str) -> list[Any]:
        parameters: list[Any] = self.get_params(ctx)
        return [each for each in parameters if each.param_type_name == kind and not each.hidden]


def _spelling(parameter: Any, ctx: Any) -> str:
    """What the user types for it. Typer would name a Python type, such as <list[str]>."""
    if parameter.metavar:
        return str(parameter.metavar)
    typers = parameter.get_help_record(ctx)[0]
    if choices := re.search(r"[\w-]+(\|[\w-]+)+", typers):
        return choices[0]
    return "N" if "<int" in typers else str(parameter.opts[0].lstrip("-").upper())


def _option_row(option: Any, ctx: Any) -> Row:
    forms = filter(None, (option.opts, option.secondary_opts))
    names = " / ".join(", ".join(sorted(form, key=len)) for form in forms)
    if option.is_flag:
        return names, option.help
    default = "" if option.default is None else f" By default {option.default}."
    return f"{names} {_spelling(option, ctx)}", option.help + default
