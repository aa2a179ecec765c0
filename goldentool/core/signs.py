"""Whether a value of no known form looks like a tool call, an error, an answer or an expectation."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec import UNSET

from goldentool.core.limits import NESTING
from goldentool.core.outcome import ToolCall
from goldentool.core.paths import format_step
from goldentool.core.patterns import deferred
from goldentool.core.values import Json, as_json, includes, json_or_text, nodes, to_json

CALL = "a tool call"
ARGUMENTS = "a call's arguments"
ERROR = "an error"
ANSWER = "an answer"
EXPECTATION = "an expectation"

NAME_KEYS = ("name", "toolName", "tool_name", "tool", "function", "function_name", "functionName")
_SURE_ARGUMENTS = ("args", "arguments", "tool_input", "toolInput", "tool_args")
ARGUMENT_KEYS = (*_SURE_ARGUMENTS, "input", "input_parameters", "inputParameters", "parameters", "params")
_RESULT_IDS = ("tool_call_id", "tool_use_id", "toolUseId", "toolCallId")

# These match a key as `_spaced` gives it.
_CALL_KEY = deferred(
    r" (tools?|functions?|fn|func|mcp) ?(calls?|called|uses?|used|invocations?|invoked|executions?|executed"
    r"|requests?|runs?|trace|history|log) | tool name $| (called|used|invoked|executed) (tools|functions) "
)
_LIST_OF_CALLS = deferred(r" (calls|actions|invocations|steps|trajectory) $")
_NO_CALL = deferred(
    r" (max|num|parallel|supports?|is|has|tokens?|signatures?) | tools \d+ (?!.*call)"
    r"| (ids?|args|arguments|input|result|output|response|type|index|count|error|limit|mode|behaviou?r) $"
)
_NOT_WHAT_HAPPENED = deferred(r" (expected|definitions?|declarations?|schema|available|allowed|choice) ")
_ERROR_KEY = deferred(
    r" (errors?|errored|err|exceptions?|exc|traceback|stack ?trace|crash(ed)?|failed|failure|fatal|aborted"
    r"|timed out|interrupted|cancell?ed) "
)
_NO_ERROR = deferred(
    r" (on|max|rate|ignore|allow|raise|handler?|handling|pattern|retries|threshold|policy|budget|modes?) "
    r"| failed (checks|tests|assertions|criteria) "
)
_THROWN = deferred(r" (exceptions?|traceback|stack ?trace|crash(ed)?) ")
_SUCCESS_KEY = deferred(r"( is| was)? (success(ful)?|succeeded|ok) ")
# What a run is about, or what others made of it. Its state is not the run's.
_OTHER_SUBJECT = deferred(
    r"( (order|payment|invoice|refund|ticket|booking|shipment|subscription|account|customer|score|grade|eval"
    r"|evaluation|feedback|annotation|context|document|doc|source|chunk|passage)s?| retries| retrieved)+"
    r"( status| state)? "
)
_STATE_KEY = deferred(r" (status|state|level|outcome|(finish|stop|exit|end) reason|status code) $")
_BAD_STATE = deferred(
    r"((status_code|run|task|job|agent|model|llm|api|internal|server|runtime|execution)[_. -]?)?"
    r"(error(ed|[_:].*)?|fail(ed|ure)?|crash(ed)?|exception|fatal|time[d_ -]*out|cancell?ed|aborted"
    r"|interrupted|incomplete|expired|killed|malformed\w*)",
    re.IGNORECASE,
)
_CALL_TYPE = deferred(
    r"(\w+[-_.])?(tool|function)([-_. ]?(call|use|invocation|start|request)\w*)?|execute_tool|tool-.*",
    re.IGNORECASE,
)
_RESULT_TYPE = deferred(r"tool|.*(result|response|return|output)", re.IGNORECASE)
_ANSWER_KEY = deferred(
    r" (answers?|responses?|reply|completions?|outputs?|results?|final|text|content|generations?|prediction"
    r"|choices|candidates|messages?|transcript|label) $"
)
_EXPECTATION_KEY = deferred(
    r" (expect\w*|ideal|targets?|references?|ground truth|gold(en)?|checks|assert\w*|rubric|criteria) $"
    r"| (expect\w*|ideal|target|reference|truth|gold(en)?|correct|desired) (\w+ )?"
    r"(answers?|outputs?|responses?|reply|results?|text|label|value|completion|outcome|tools?|calls|facts) $"
)
# In a request, `function_call` has one of these.
_CHOICES = ("", "auto", "none", "required", "any")
_WORD_OF_A_CALL = deferred("tool|func|fn|mcp|action_input", re.IGNORECASE)
_NOTHING = ("", "false", "none", "null", "no", "0", "ok", "n/a", "nan", "-")


class Sign(NamedTuple):
    """`name` and `args` are a call's, as far as they can be told."""

    of: str
    place: str
    name: str | None = None
    args: Json = None
    is_sure: bool = False  # it, or the key above it, says that it is a call or an exception

    def repeats(self, call: ToolCall) -> bool:
        if self.of != CALL or self.name != call.name:
            return False
        args = _opened(self.args)
        return not isinstance(args, dict) or not isinstance(call.args, dict) or _agree(args, call.args)


def _agree(one: Json, other: Json) -> bool:
    """A framework fills in defaults, or takes its own arguments out."""
    return includes(one, other) or includes(other, one)


@lru_cache(maxsize=4096)
def _spaced(key: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", key[:300])
    return f" {' '.join(words).lower()} "


def is_empty(value: Json) -> bool:
    return value is None or value is UNSET or (not value and isinstance(value, str | list | dict))


def says_error(value: Json) -> bool:
    """Of the value under a key such as `error`. Exporters have many ways to say that there was none."""
    if isinstance(value, str):
        return value.strip().lower() not in _NOTHING
    return any(map(says_error, value.values())) if isinstance(value, dict) else bool(value)


def is_bad_state(value: Json) -> bool:
    return isinstance(value, str) and bool(_BAD_STATE.fullmatch(value.strip()))


def names_an_answer(key: str) -> bool:
    return bool(_ANSWER_KEY.search(_spaced(key)))


def names_an_expectation(key: str) -> bool:
    return bool(_EXPECTATION_KEY.search(_spaced(key)))


def mentions_calls(key: str, value: Json) -> bool:
    """By a name or a count, which is too little to read them from."""
    words = _spaced(key)
    is_count = type(value) is int and _CALL_KEY.search(words) and not re.search(" (max|limit|tokens) ", words)
    return bool(value and (is_count or key == "tool"))


def is_definition(tool: Json) -> bool:
    """A tool that was on offer, as opposed to a call to it."""
    if not isinstance(tool, dict) or tool.keys() & {*_SURE_ARGUMENTS, "input", "result"}:
        return False
    if isinstance(tool.get("function"), dict):
        return "id" not in tool and "arguments" not in tool["function"]
    schema = tool.get("parameters")
    is_schema = isinstance(schema, dict) and (schema.get("type") == "object" or "properties" in schema)
    is_schema = is_schema or (tool.keys() >= {"description", "parameters"} and "id" not in tool)
    marks = (
        "input_schema",
        "parameters_json_schema",
        "inputSchema",
        "toolSpec",
        "functionDeclarations",
        "function_declarations",
    )
    return is_schema or any(key in tool for key in marks)


def signs_in(key: str, value: Json, place: str, ignored: Collection[str] = ()) -> Iterator[Sign]:
    """The calls and errors in an entry, however they are wrapped. JSON inside a text is looked into."""
    return _entry(key, value, place, ignored, False, 0)


def _entry(
    key: str, value: Json, place: str, ignored: Collection[str], in_calls: bool, depth: int
) -> Iterator[Sign]:
    holds_calls, is_list_of_calls, is_error, is_state, is_aside = _meaning(key)
    if is_empty(value) or is_aside or key in ignored:
        return
    if _is_another_subject(key):
        for sign in _entry("", value, place, ignored, False, depth):
            is_logged = isinstance(value, dict) and sign.place == f"{place}.error"
            if sign.of != ERROR or sign.is_sure or is_logged:
                yield sign
        return
    if _reports_error(key, value, is_error, is_state):
        yield Sign(ERROR, place, is_sure=bool(_THROWN.search(_spaced(key))))
    value = _opened(value)
    if not value or not isinstance(value, str | list | dict):
        return
    if depth > NESTING:
        yield Sign(CALL, place)
    elif holds_calls:
        found = list(_value(value, place, ignored, True, depth + 1, is_named=True))
        if not found and any(isinstance(node, str) and node not in _CHOICES for _, node in nodes(value)):
            found = [Sign(CALL, place)]
        yield from (sign._replace(is_sure=True) for sign in found)
    elif not isinstance(value, str):
        in_calls = (in_calls and key == "function") or (is_list_of_calls and isinstance(value, list))
        in_calls = in_calls or (key == "action" and any(name in value for name in ARGUMENT_KEYS))
        yield from _value(value, place, ignored, in_calls, depth + 1)


@lru_cache(maxsize=4096)
def _meaning(key: str) -> tuple[bool, bool, bool, bool, bool]:
    words = _spaced(key)
    return (
        bool(_CALL_KEY.search(words) and not _NO_CALL.search(words)),
        bool(_LIST_OF_CALLS.search(words)),
        bool(_ERROR_KEY.search(words) and not _NO_ERROR.search(words)),
        bool(_STATE_KEY.search(words)),
        bool(_NOT_WHAT_HAPPENED.search(words)),
    )


@lru_cache(maxsize=4096)
def _is_another_subject(key: str) -> bool:
    return bool(_OTHER_SUBJECT.fullmatch(_spaced(key)))


def _reports_error(key: str, value: Json, is_error: bool, is_state: bool) -> bool:
    if type(value) in (int, float):
        words = _spaced(key)
        if words.endswith((" exit code ", " return code ", " returncode ", " error code ")):
            return bool(value)
        return (is_state and 400 <= value < 600) or (key == "error" and bool(value))
    if is_error:
        return says_error(value)
    if is_state and isinstance(value, dict):
        return value.get("code") == 2 or is_bad_state(value.get("code"))
    if value in (False, "false", "False"):
        return bool(_SUCCESS_KEY.fullmatch(_spaced(key)))
    if not isinstance(value, str):
        return False
    if key == "stderr":
        return "Traceback (most recent call last)" in value
    if is_state and re.match(r"[45]\d\d($| [A-Z])", value):
        return True
    return (is_state or key in ("type", "subtype", "event", "kind", "role")) and is_bad_state(value)


def _opened(value: Json) -> Json:
    for _ in range(2):
        if isinstance(value, str) and value.lstrip().startswith(("{", "[", '"{', '"[')):
            value = json_or_text(value)
    return from_python(value)


def from_python(value: Json) -> Json:
    """The object in a text that has one as Python prints it. Anything else stays as it is."""
    if isinstance(value, str) and value.startswith(("{'", "[{'")) and len(value) < 2**18:
        try:
            with warnings.catch_warnings(action="ignore"):
                return as_json(ast.literal_eval(value))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return value
    return value


def _value(
    value: Json, place: str, ignored: Collection[str], in_calls: bool, depth: int, is_named: bool = False
) -> Iterator[Sign]:
    """`is_named`: the key above says that calls are here, so a bare text is a tool's name."""
    if isinstance(value, str):
        if is_named and value not in _CHOICES:
            yield Sign(CALL, place, value.partition("(")[0].strip())
    elif depth > NESTING:
        yield Sign(CALL, place)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            item, at = _opened(item), f"{place}[{index}]"
            if isinstance(item, dict):
                yield from _object(item, at, ignored, in_calls, depth + 1, is_item=True)
            else:
                yield from _value(item, at, ignored, in_calls, depth + 1, is_named)
    elif isinstance(value, dict):
        yield from _object(value, place, ignored, in_calls, depth)


def _object(
    item: dict[str, Json],
    place: str,
    ignored: Collection[str],
    in_calls: bool,
    depth: int,
    is_item: bool = False,
) -> Iterator[Sign]:
    if is_definition(item):
        return
    if isinstance(key := item.get("key"), str) and "value" in item:  # a span's attribute
        value = item["value"].get("stringValue") if isinstance(item["value"], dict) else None
        yield from _entry(key, value or item["value"], place, ignored, False, depth)
        return
    labels = (item.get(key) for key in ("type", "part_kind", "kind", "run_type", "event", "role"))
    kinds = [label for label in labels if isinstance(label, str) and len(label) < 200]
    if "server_tool_use" in kinds:  # a provider's built-in tool, which is not counted where it is read either
        return
    if "action_input" in item and isinstance(item.get("action"), str) and item["action"] != "Final Answer":
        yield Sign(CALL, place, item["action"], item["action_input"], True)
        return
    name_key = next((key for key in NAME_KEYS if item.get(key) and isinstance(item[key], str)), None)
    name = item[name_key] if name_key else None
    name = name or next((kind[5:] for kind in kinds if _is_ui_call(kind, item)), None)
    args_key = next((key for key in ARGUMENT_KEYS if key in item), None)
    is_call = any(map(_CALL_TYPE.fullmatch, kinds)) and kinds != ["function"]
    is_call = is_call or (isinstance(item.get("function"), dict) and "arguments" in item["function"])
    has_call_id = any(item.get(key) for key in _RESULT_IDS)
    is_result = any(map(_RESULT_TYPE.fullmatch, kinds))
    if not args_key and ((has_call_id and is_result) or (name and (has_call_id or is_call))):
        # A result is the tool's own data, and only its name tells of the call.
        yield from [Sign(CALL, place, name, None, True)] if name else ()
        return
    by_arguments = args_key in _SURE_ARGUMENTS or (is_item and args_key and isinstance(item[args_key], dict))
    by_name = name_key not in ("name", None) and (is_item or args_key)
    by_place = in_calls and (args_key or "description" not in item)
    if name and (is_call or has_call_id or by_arguments or by_name or by_place):
        yield Sign(CALL, place, name, item.get(args_key or ""), is_call or has_call_id)
        return
    found = False
    for key, value in item.items():
        for sign in _entry(key, value, place + format_step(key), ignored, in_calls or is_call, depth):
            found = found or sign.of == CALL
            yield sign._replace(is_sure=True) if is_call and key == "function" else sign
    if is_call and args_key and not found:
        yield Sign(CALL, place, is_sure=True)


def _is_ui_call(kind: str, item: dict[str, Json]) -> bool:
    """The AI SDK's page names the tool in the part's type."""
    return kind.startswith("tool-") and not item.keys().isdisjoint(("toolCallId", "input"))


def holds_other_calls(output: Json, tools: Collection[ToolCall]) -> bool:
    """Whether an output spells out, in JSON, a call that is not among `tools`."""
    output = _opened(output)
    if not isinstance(output, dict | list) or not _WORD_OF_A_CALL.search(to_json(output)):
        return False
    signs = (sign for sign in signs_in("", output, "") if sign.of == CALL and sign.is_sure)
    return any(sign.name and not any(map(sign.repeats, tools)) for sign in signs)
