"""The assertions that are code, as `python` checks that run it as promptfoo does. An import runs none."""

import ast
import re

from goldentool.authoring.promptfoo.omissions import Unconvertible
from goldentool.authoring.promptfoo.promptfoo_scripts import ABSENT, python_source
from goldentool.authoring.promptfoo.sources import FILE, Sources, is_file
from goldentool.core.values import Json, is_number

RUNNER = "promptfoo_scripts"
SCRIPTS = {"python": (".py",), "javascript": (".js", ".cjs", ".mjs")}
_NEEDS_MORE = re.compile(rf"""\bcontext\??(?:\.get\(["']|\[["']|\.)({"|".join(ABSENT)})\b""")


def script_check(kind: str, value: Json, settings: dict[str, Json], trimmed: bool, sources: Sources) -> Json:
    language = kind.removeprefix("not-")
    if not isinstance(value, str) or not value.strip():
        raise Unconvertible("its value is not code")
    args: dict[str, Json] = {"code": value}
    if is_file(value):
        name, _, function = value.removeprefix(FILE).partition(":")
        if not name.endswith(SCRIPTS[language]):
            raise Unconvertible(f"{name} does not end in {' or '.join(SCRIPTS[language])}")
        args = {"file": sources.place(name)} | ({"name": function} if function else {})
    elif needed := _NEEDS_MORE.search(value):
        raise Unconvertible(f"it reads the {needed[1]} of its context, which has only vars and config here")
    elif language == "python":
        try:
            ast.parse(python_source(value))
        except (SyntaxError, ValueError, RecursionError) as error:
            raise Unconvertible(f"it is not Python: {getattr(error, 'msg', error)}") from None
    if not is_number(settings.get("threshold", 0)):
        raise Unconvertible("its threshold is not a number")
    args |= {key: sources.follow_all(settings[key]) for key in ("threshold", "config") if key in settings}
    # Not `not`, under which a failed `assert` would pass.
    args |= {key: True for key, is_on in (("trim", trimmed), ("negate", kind != language)) if is_on}
    return {"python": {"function": f"{RUNNER}:{language}", "args": args}}
