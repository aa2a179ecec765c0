"""One promptfoo assertion as the check that passes and fails on the same texts."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from goldentool.authoring.promptfoo.graded import GRADED
from goldentool.authoring.promptfoo.omissions import Unconvertible
from goldentool.authoring.promptfoo.schemas import standard_schema
from goldentool.authoring.promptfoo.scripts import SCRIPTS
from goldentool.authoring.promptfoo.variables import javascript_text
from goldentool.core.checks import CheckEntry
from goldentool.core.javascript_patterns import literal, translate
from goldentool.core.values import Json, is_number
from goldentool.store.yaml.reading import parse_yaml
from goldentool.store.yaml.typed import convert

HELPER = "promptfoo_checks"

# A check as a fixture's file spells it.
_Written: TypeAlias = dict[str, object]

_MEASURED = "promptfoo works out a ratio from several gradings; write what it asks as a `rubric` check"
_REASONS = {
    **dict.fromkeys(("answer-relevance", "context-recall", "context-relevance"), _MEASURED),
    "context-faithfulness": _MEASURED,
    "search-rubric": "its grader searches the web, which a judge does not",
    "select-best": "it sets outputs against each other; use `goldentool compare`",
    **dict.fromkeys(("ruby", "webhook"), "it is code; write it as a `python` check"),
}


def _text(value: Json, trimmed: bool) -> str:
    if value is None or not (text := javascript_text(value)):
        raise Unconvertible("it has no value")
    if trimmed and text != text.strip():
        raise Unconvertible("its value has spaces at an end, and the output is trimmed first")
    return text


def _contains(mode: str, ignore_case: bool, value: Json, trimmed: bool) -> _Written:
    needles = _text(value, trimmed) if mode == "text" else [_text(item, trimmed) for item in _items(value)]
    if not ignore_case and mode != "any":
        return {"contains": needles}
    return {"contains": {mode: needles} | ({"ignore_case": True} if ignore_case else {})}


def _items(value: Json) -> list[Json]:
    if isinstance(value, list):
        return value
    if not isinstance(value, str):
        raise Unconvertible("its value is not a list")
    if '"' in value:
        raise Unconvertible("its comma-separated value holds quotes; write it as a list")
    return [item.strip() for item in value.split(",") if item.strip()]


def _equals(value: Json, trimmed: bool) -> _Written:
    if isinstance(value, dict | list):
        return {"python": {"function": f"{HELPER}:equals_json", "args": {"value": value}}}
    text = "" if value == "" else _text(value, trimmed)
    return {"matches": rf"\A\s*{literal(text)}\s*\Z"} if trimmed else {"fact": {"equals": text}}


def _starts_with(value: Json, trimmed: bool) -> _Written:
    return {"matches": (r"\A\s*" if trimmed else r"\A") + literal(_text(value, trimmed))}


def _regex(value: Json, trimmed: bool) -> _Written:
    if trimmed:
        raise Unconvertible("the output is trimmed first, which a pattern can tell")
    try:
        return {"matches": translate(_text(value, trimmed))}
    except ValueError as error:
        raise Unconvertible(str(error)) from None


def _is_json(value: Json, trimmed: bool) -> _Written:
    if not value:
        return {"python": f"{HELPER}:is_json"}
    schema = standard_schema(parse_yaml(value, "its schema") if isinstance(value, str) else value)
    return {"python": {"function": f"{HELPER}:is_json", "args": {"schema": schema}}}


def _word_count(value: Json, trimmed: bool) -> _Written:
    exact = int(value) if isinstance(value, str) and value.isdecimal() else value
    bounds = value if isinstance(value, dict) else {"min": exact, "max": exact}
    return {"length": bounds | {"unit": "words"}}


def _budget(technique: str, per_unit: int, threshold: Json, trimmed: bool) -> _Written:
    if not is_number(threshold):
        raise Unconvertible("it needs a number under threshold")
    return {technique: threshold / per_unit}


SCORED = (*GRADED, *SCRIPTS)  # Their score need not be 0 or 1.
BUDGETS = ("cost", "latency")  # Their value is under `threshold`.
CONVERTERS: dict[str, Callable[[Json, bool], _Written]] = {
    **{
        f"{prefix}contains{suffix}": partial(_contains, mode, bool(prefix))
        for prefix in ("", "i")
        for suffix, mode in (("", "text"), ("-all", "all"), ("-any", "any"))
    },
    "equals": _equals,
    "starts-with": _starts_with,
    "regex": _regex,
    "is-json": _is_json,
    "word-count": _word_count,
    "cost": partial(_budget, "cost", 1),
    "latency": partial(_budget, "latency", 1000),
}


def is_known(kind: str) -> bool:
    return kind.removeprefix("not-") in (*CONVERTERS, *SCORED, *_REASONS)


def converter_for(kind: str) -> Callable[[Json, bool], _Written]:
    base = kind.removeprefix("not-")
    if base not in CONVERTERS:
        raise Unconvertible(_REASONS.get(base, "no check means the same; write it as a `python` check"))
    return CONVERTERS[base]


def to_check(kind: str, value: Json, trimmed: bool) -> _Written:
    """`trimmed` says that promptfoo took the spaces off the output's ends first."""
    return signed(kind, converter_for(kind)(value, trimmed))


def signed(kind: str, check: _Written) -> _Written:
    """The check, once it is known to be one, under `not` if its kind asks for that."""
    convert(check, CheckEntry, "as a check")
    if kind == "not-contains-all":
        check = {"contains": {"all": check["contains"]}}
    return {"not": check} if kind.startswith("not-") else check
