"""Reading what a target gives back."""

from goldentool.core.errors import NoVerdict
from goldentool.core.outcome import Outcome, ToolCall
from goldentool.core.ruleset import RulesetFile, TargetKeys
from goldentool.core.values import Json, excerpt, json_or_text, parse_json, to_json


def reported_tools(calls: Json) -> list[ToolCall]:
    if not isinstance(calls, list) or not all(
        isinstance(c, dict) and isinstance(c.get("name"), str) for c in calls
    ):
        raise NoVerdict(
            f"the target's tools must be a list of {{name, args, result}}, not {excerpt(to_json(calls))}"
        )
    return [
        ToolCall(**{key: call[key] for key in ToolCall.__struct_fields__ if key in call}) for call in calls
    ]


def returned(value: Json) -> Outcome:
    """An object of just `output` (or `final`) and `tools` is an output with its tool calls."""
    if isinstance(value, dict) and value.keys() in ({"output", "tools"}, {"final", "tools"}):
        return Outcome(output=value.get("output", value.get("final")), tools=reported_tools(value["tools"]))
    return Outcome(output=value)


def printed(text: str, target: TargetKeys) -> Outcome:
    if target.output == "text":
        return Outcome(output=text)
    try:
        return returned(parse_json(text))
    except ValueError as error:
        if target.output == "json":
            raise NoVerdict(f"the target's output is not JSON ({error}): {excerpt(text)}") from None
        return Outcome(output=text)


def coded_failure(body: bytes, ruleset: RulesetFile) -> Outcome | None:
    """A registered failure, as a command prints it or an endpoint sends it."""
    match json_or_text(body.decode(errors="replace")):
        case {"failure": str(code), **rest}:
            if code not in ruleset.failure_codes:
                raise NoVerdict(f"the target failed with {code}, which is not in the ruleset's failure_codes")
            return Outcome(failure=code, tools=reported_tools(rest["tools"]) if "tools" in rest else None)
    return None


def utf8(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise NoVerdict("the target's output is not UTF-8") from None
