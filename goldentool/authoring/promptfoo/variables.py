"""A test's vars as inputs, and templates filled from them."""

import json
import math
import re
from contextlib import suppress
from itertools import product

from goldentool.authoring.promptfoo.omissions import Unconvertible
from goldentool.authoring.promptfoo.sources import DATA, Sources, is_file
from goldentool.core.values import Json, brief
from goldentool.store.yaml.reading import parse_file

_HOLE = re.compile(r"\{\{\s*([A-Za-z_]\w*(?:\.\w+)*)\s*\}\}")
_TEMPLATE = re.compile(r"\{[{%#]")
_COMBINATIONS = 10_000


def javascript_text(value: Json) -> str:
    """What String(value) gives."""
    if isinstance(value, dict | list) or (isinstance(value, float) and "e" in repr(value)):
        raise Unconvertible(f"{brief(value, 40)} is used as text; write it in quotes")
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def fill(template: str, variables: dict[str, Json]) -> str:
    """Only {{ name }} and {{ name.key }} mean the same without Nunjucks."""
    if _TEMPLATE.search(_HOLE.sub("", template)):
        raise Unconvertible("it is a template with more than {{ name }} in it")

    def value(hole: re.Match[str]) -> str:
        node: Json = variables
        for step in hole[1].split("."):
            if not isinstance(node, dict) or node.get(step) is None:
                raise Unconvertible(f"the test has no var {hole[1]}")
            node = node[step]
        return javascript_text(node)

    return _HOLE.sub(value, template)


def read_variables(given: Json, sources: Sources) -> dict[str, Json]:
    given = sources.follow_all(given)
    if isinstance(given, str):
        given = [given]
    if given and isinstance(given, list) and all(isinstance(item, str) for item in given):
        parts = [parse_file(sources.data(file), file) for item in given for file in sources.expand(item)]
        if all(isinstance(part, dict) for part in parts):
            return {name: item for part in parts for name, item in part.items()}
    if given is None or isinstance(given, dict):
        return given or {}
    raise Unconvertible("its vars are not a mapping of names to values")


def combinations(variables: dict[str, Json], expand: bool, sources: Sources) -> list[dict[str, Json]]:
    """promptfoo runs a test once for each choice among a list of texts, or among the files of a glob."""
    choices = []
    for value in variables.values():
        is_choice = expand and isinstance(value, list) and value and isinstance(value[0], str)
        options = sources.expand(value) if expand and is_file(value) else value if is_choice else [value]
        choices.append([_loaded(option, sources) for option in options])
    if math.prod(map(len, choices)) > _COMBINATIONS:
        raise Unconvertible(f"its vars have more than {_COMBINATIONS} combinations")
    return [dict(zip(variables, chosen, strict=True)) for chosen in product(*choices)]


def _loaded(value: Json, sources: Sources) -> Json:
    if not isinstance(value, str):
        return value
    if value.startswith("package:"):
        raise Unconvertible(f"{value} is code, which an import does not run")
    if not is_file(value):
        return value.removesuffix("\n")
    if value.endswith(DATA[:2]):
        return json.dumps(sources.value(value), ensure_ascii=False, separators=(",", ":"))
    return sources.text(value)


def with_references(variables: dict[str, Json]) -> tuple[dict[str, Json], list[str]]:
    """Vars may name one another. Returns them filled in, and the names of those left as they were typed."""
    done = {name: v for name, v in variables.items() if not (isinstance(v, str) and _TEMPLATE.search(v))}
    while True:
        before = len(done)
        for name in variables.keys() - done.keys():
            with suppress(Unconvertible):
                done[name] = fill(variables[name], done)
        if len(done) == before:
            return variables | done, [name for name in variables if name not in done]
