"""Observing the world for an `effect` check. A run's values are only ever bound as parameters."""

import hashlib
import os
import re
import stat
from urllib.parse import quote

from goldentool.compare.evidence import Observation
from goldentool.core.effects import Effect
from goldentool.core.errors import NoVerdict
from goldentool.core.names import require_file_name
from goldentool.core.paths import find
from goldentool.core.values import Json, as_text, is_number, json_or_text
from goldentool.providers.transport import Request, send
from goldentool.targets.kinds.http import expand
from goldentool.targets.processes import Bounds, Processes, how_it_ended

_PARAMETER = re.compile(r"(?<!\$)\{(\w+)\}")
_SHELL = re.compile(r"(?:.*/)?(?:(?:ba|da|z|k)?sh|python[\d.]*)")


def observe(effect: Effect, run: dict[str, Json], processes: Processes, bounds: Bounds) -> Observation:
    params = {}
    for name, path in effect.params.items():
        found = find(path, run)
        if len(found) != 1:
            raise NoVerdict(
                f"the effect's parameter {name} needs one value at {path}, and the run has {len(found)}"
            )
        params[name] = found[0][1]
    if effect.sql:
        from goldentool.store.queries import query

        return query(expand(effect.sql.database), effect.sql.query, params, processes.root, bounds.seconds)
    if effect.http:
        if any(value in ("", ".", "..") for value in params.values()):
            raise NoVerdict("a parameter of the effect's URL is empty, . or .., which names another resource")
        url = _fill(
            expand(effect.http), {name: quote(as_text(value), safe="") for name, value in params.items()}
        )
        return Observation(send(url, Request("GET", "", {}, b""), bounds.seconds).status)
    if effect.file:
        return Observation(_file_digest(effect.file, params, processes.root))
    assert effect.command
    argv = _arguments(effect.command, params)
    env = {f"GOLDENTOOL_PARAM_{name.upper()}": as_text(value) for name, value in params.items()}
    try:
        ended = processes.run(argv, env, b"", bounds)
    except NoVerdict as error:
        raise NoVerdict(f"the effect's command: {error}") from None
    if ended.code < 0:
        raise NoVerdict(f"the effect's command {how_it_ended(ended.code, ended.log)}")
    return Observation(
        {"exit": ended.code, "stdout": json_or_text(ended.output.decode(errors="replace").strip())}
    )


def _arguments(command: list[str], params: dict[str, Json]) -> list[str]:
    """Only a whole argument is replaced, so a value never becomes a part of a script, or an option."""
    argv: list[str] = []
    for argument in command:
        if whole := _PARAMETER.fullmatch(argument):
            if not argv or (_SHELL.fullmatch(argv[0]) and re.fullmatch(r"-\w*c", argv[-1])):
                raise NoVerdict(f"the effect's command would run {argument}; pass it as an argument")
            argument = _fill(argument, {name: as_text(value) for name, value in params.items()})
            if argument.startswith("-") and not is_number(params[whole[1]]) and "--" not in argv:
                raise NoVerdict(f"the effect's {whole[0]} starts with -, like an option; put -- before it")
        elif inside := [name for name in _PARAMETER.findall(argument) if name in params]:
            raise NoVerdict(
                f"the effect's command has {{{inside[0]}}} inside an argument, where no value is pasted; "
                f"make it an argument of its own, or read $GOLDENTOOL_PARAM_{inside[0].upper()}"
            )
        argv.append(argument)
    return argv


def _fill(template: str, texts: dict[str, str]) -> str:
    try:
        return _PARAMETER.sub(lambda name: texts[name[1]], template)
    except KeyError as error:
        raise NoVerdict(f"the effect uses {{{error.args[0]}}}, which its params lack") from None


def _file_digest(template: str, params: dict[str, Json], root: str) -> str | None:
    texts = {name: as_text(value) for name, value in params.items()}
    try:
        for text in texts.values():
            require_file_name(text)
        path = os.path.join(root, _fill(expand(template), texts))
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise ValueError(f"{template} is not a regular file")
        with open(path, "rb") as file:
            return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise NoVerdict(f"cannot read the effect's file: {error}") from None
