"""From what `--vary` says to the rulesets that it stands for. They exist only in memory."""

import os
import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import reduce
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from goldentool.core.errors import GoldenError
from goldentool.core.network import Network
from goldentool.core.ruleset import TargetEntry
from goldentool.core.values import Json, json_or_text, map_text, parse_json, to_json
from goldentool.providers.apis.request import merged
from goldentool.providers.endpoints import upstreams
from goldentool.providers.overrides import Overrides
from goldentool.redaction.runs import redactor_for
from goldentool.runner.selection import Selection
from goldentool.store.project import Project
from goldentool.store.suite import Suite

MOST_VARIANTS = 24
_FILES = {"prompt": "file", "system": "system", "schema": "schema"}
_OWN_KEYS = ("model", "endpoint", *_FILES)
_KEY = re.compile(r"[A-Za-z_][\w-]*(\.[\w-]+)*")
_PIECE = re.compile(r'"(?:[^"\\]|\\.)*"|.', re.DOTALL)


class Variant(NamedTuple):
    """`selection` reads the varied ruleset. `overrides` are for the requests that its target writes."""

    name: str
    selection: Selection
    overrides: Overrides | None


def variants_of(project: Project, selection: Selection, texts: list[str]) -> list[Variant]:
    """Every combination of the values. A key with one value holds for all, and is in no name."""
    axes: dict[str, list[str]] = {}
    for key, values in map(_axis, texts):
        axes.setdefault(key, []).extend(values)
    for key, values in axes.items():
        if len(set(values)) < len(values):
            raise GoldenError(f"--vary gives {key} the value {max(values, key=values.count)} twice")
    varied = [key for key, values in axes.items() if len(values) > 1]
    if not varied:
        raise GoldenError("a comparison needs two variants or more, as in --vary model=a,b")
    combinations = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    if len(combinations) > MOST_VARIANTS:
        raise GoldenError(f"that makes {len(combinations)} variants, and the most is {MOST_VARIANTS}")
    # A name goes into reports, and a variable's value may be a key.
    found = redactor_for(project, selection.suite.config).scan(list(combinations))
    names = (" ".join(f"{key}={found.text(chosen[key])}" for key in varied) for chosen in combinations)
    return [_variant(project, selection, *named) for named in zip(names, combinations, strict=True)]


def _axis(text: str) -> tuple[str, list[str]]:
    key, equals, listed = text.partition("=")
    key = key.strip()
    if not equals or not _KEY.fullmatch(key) or key in ("env", "settings"):
        raise GoldenError(f"--vary takes KEY=A,B, such as model=a,b or env.NAME=a,b, and not {text!r}")
    if key not in _OWN_KEYS and (meant := get_close_matches(key.lower(), _OWN_KEYS, 1, 0.8)):
        raise GoldenError(f"--vary {key}: did you mean {meant[0]}? For a setting, write settings.{key}")
    values, depth = [""], 0
    for piece in _PIECE.findall(listed):
        depth += (piece in ("[", "{")) - (piece in ("]", "}"))
        if piece == "," and depth <= 0:
            values.append("")
        else:
            values[-1] += piece
    values = [value.strip() for value in values]
    if not all(values):
        raise GoldenError(f'--vary {key} has an empty value; for an empty text, write ""')
    return key, values


def _text(value: str) -> str:
    """Double quotes let a value hold a comma."""
    inner = json_or_text(value) if value.startswith('"') else value
    return inner if isinstance(inner, str) else value


def _setting(key: str, value: str) -> dict[str, Json]:
    try:
        given = parse_json(re.sub(r"^(?=\.\d+$)", "0", value))
    except ValueError as error:
        if value.startswith(("[", "{")):
            raise GoldenError(f"--vary {key}: {value} is not JSON ({error})") from None
        given = value
    *holders, name = key.removeprefix("settings.").split(".")
    return reduce(lambda inner, holder: {holder: inner}, reversed(holders), {name: given})


def _variant(project: Project, selection: Selection, name: str, chosen: dict[str, str]) -> Variant:
    suite, ruleset = selection.suite, selection.ruleset
    file = suite.ruleset(ruleset)
    if file.target is None:
        raise GoldenError(f"{ruleset} has no target to vary: add one to its ruleset.yaml")
    own = {key: _text(value) for key, value in chosen.items() if key in _OWN_KEYS}
    env = {key[4:]: _text(value) for key, value in chosen.items() if key.startswith("env.")}
    rest = (_setting(k, v) for k, v in chosen.items() if k not in own and not k.startswith("env."))
    settings: Json = {}
    for setting in rest:
        settings = merged(settings, setting)
    if empty := [key for key, value in own.items() if not value]:
        raise GoldenError(f"--vary {empty[0]} has an empty value")
    target, overrides = file.target.plain(), None
    if "prompt" in target:
        _refuse((f"env.{key}" for key in env), "a prompt target starts no process that could read it")
        options = _prompt_options(project, suite, ruleset, own) | {"settings": settings}
        target["prompt"] = merged(target["prompt"], options)
    else:
        advice = "let the target read it from a variable, and use --vary env.NAME=a,b"
        _refuse(own.keys() - {"model"}, f"{ruleset} has no prompt target; {advice}")
        overrides = Overrides(own.get("model"), settings) if own or settings else None
        if "http" in target and not target["http"].get("start"):
            target["http"] = _hidden_service(target["http"], env, [*own, *settings])
        target["env"] = target.get("env", {}) | env
    # Nobody has looked at what a variant does, so it is sealed even where its ruleset is not.
    network = replace(file.network or Network("sealed"), mode="sealed")
    varied = suite.with_ruleset(ruleset, replace(file, target=TargetEntry(target), network=network))
    return Variant(name, selection._replace(suite=varied), overrides)


def _refuse(keys: Iterable[str], why: str) -> None:
    for key in sorted(keys):
        raise GoldenError(f"cannot vary {key}: {why}")


def _hidden_service(options: Json, env: dict[str, str], in_requests: list[str]) -> Json:
    """Only the variables in its URL and headers are within reach."""
    why = "goldentool does not start this service; give its http target `start` and `ready`"
    _refuse([*in_requests, *(f"env.{key}" for key in env if f"${{{key}}}" not in to_json(options))], why)
    return map_text(options, lambda text: re.sub(r"\$\{(\w+)\}", lambda at: env.get(at[1], at[0]), text))


def _prompt_options(project: Project, suite: Suite, ruleset: str, own: dict[str, str]) -> dict[str, Json]:
    options = {key: value for key, value in own.items() if key not in _FILES}
    endpoints = upstreams(suite.config)
    endpoint, _, model = own.get("model", "").partition(":")
    if model and endpoint in endpoints:
        options |= {"endpoint": endpoint, "model": model}
    if "endpoint" in options and options["endpoint"] not in endpoints:
        raise GoldenError(f"there is no endpoint {options['endpoint']!r}; there are {', '.join(endpoints)}")
    files = {_FILES[key]: _file(project, suite, ruleset, own[key]) for key in own.keys() & _FILES}
    return options | files


def _file(project: Project, suite: Suite, ruleset: str, name: str) -> str:
    """As ruleset.yaml would name it, or else as the shell would."""
    from_here = project.relative(name) if os.path.isfile(name) else None
    is_outside = from_here is not None and from_here.startswith("../")
    if is_outside:
        raise GoldenError(f"{name} is outside the repository; copy it in, which needs no commit")
    if from_here and name.startswith((".", "/")):
        return f"/{from_here}"
    for reference in (name, *([f"/{from_here}"] if from_here else [])):
        if suite.has(suite.beside(ruleset, reference)):
            return reference
    raise GoldenError(f"there is no file {name}, here or as {suite.beside(ruleset, name)}")
