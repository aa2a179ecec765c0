"""Holding a run's tool calls against `expect.tools`."""

from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.matching import pair_up, with_closest
from goldentool.compare.pattern_doubts import pattern_doubt
from goldentool.compare.precedence import EXACT, Claim, claims
from goldentool.compare.rule import Rule
from goldentool.compare.tool_names import is_named_as_lookup, name_parts
from goldentool.compare.walk import Comparison, Spot, Walk
from goldentool.core.checks import Severity
from goldentool.core.doubts import Doubt
from goldentool.core.findings import Demand
from goldentool.core.fixture import Defaults, FixtureFile
from goldentool.core.outcome import ToolCall
from goldentool.core.paths import find
from goldentool.core.patterns import deferred, is_found
from goldentool.core.rules import CompareTools
from goldentool.core.values import Json, Location, brief, json_or_text
from goldentool.store.yaml.writing import flow

# "ValueError: …", "Error executing tool …", a traceback, and the wrappers that frameworks put round them.
_COMMON_ERROR = deferred(
    r"\A\W{0,4}(?:[\w.]{0,80}(?:Error|Exception)(?:[:(]|\s*\Z)|Traceback \(most recent call last\)"
    r"|(?i:(?:tool[ _](?:use_|call |execution )?|mcp )?(?:error|failed)\b(?![\"'])"
    r"|an error occurred|\d+ validation errors? for))"
)


def settings_for(ruleset: Defaults, fixture: Defaults) -> CompareTools:
    """All but the path rules, as they apply to one fixture."""
    base, own = ruleset.compare_tools or CompareTools(), fixture.compare_tools or CompareTools()
    return CompareTools(
        order=own.order or base.order or "any",
        free=base.free + own.free,
        free_methods=base.free_methods + own.free_methods,
        may_look_up=base.may_look_up if own.may_look_up is None else own.may_look_up,
        error_pattern=own.error_pattern or base.error_pattern,
        common_errors=base.common_errors if own.common_errors is None else own.common_errors,
        null_is_absent=base.null_is_absent if own.null_is_absent is None else own.null_is_absent,
        may_add=base.may_add + own.may_add,
    )


def settings_doubts(settings: CompareTools) -> Iterator[Doubt]:
    if settings.error_pattern and (doubt := pattern_doubt(settings.error_pattern)):
        yield Doubt(f"error_pattern {doubt.cause}", doubt.meant and flow(doubt.meant), doubt.is_certain)


def has_failed(call: ToolCall, error_pattern: str | None = None, common_errors: bool | None = None) -> bool:
    if call.error or (common_errors and _is_common_error(call.result)):
        return True
    if not isinstance(call.result, str):
        return False
    return is_found(error_pattern, call.result) if error_pattern else call.result.startswith("Error")


def _is_common_error(result: Json) -> bool:
    if isinstance(result, str) and result.startswith("{"):
        result = json_or_text(result)
    if isinstance(result, dict):
        says_no = result.get("ok") is False or result.get("success") is False
        flagged = any(result.get(key) for key in ("error", "isError", "is_error"))
        return says_no or flagged or result.get("status") == "error"
    return isinstance(result, str) and bool(_COMMON_ERROR.search(result))


def is_named(name: str, globs: Iterable[str]) -> bool:
    return any(name == glob or fnmatchcase(name, glob) for glob in globs)


def _rooted(path: str) -> str:
    """Paths start at the list of calls. One that starts with a name is short for every call."""
    rest = path[1:]
    if rest.startswith("..") or not rest.startswith((".", "['", '["')):
        return path
    whole_call = rest == ".args" or rest.startswith((".args.", ".args["))
    return f"$[*]{rest}" if whole_call else f"$[*].args{rest}"


def tool_claims(ruleset: Defaults, fixture: Defaults) -> list[Claim]:
    written = claims(ruleset.compare_tools, fixture.compare_tools)
    return [claim._replace(query=_rooted(claim.path)) for claim in written]


def as_compared(
    calls: Iterable[ToolCall] | None, null_is_absent: bool | None = None
) -> list[dict[str, Json]]:
    return [{"name": c.name, "args": _without_nulls(c) if null_is_absent else c.args} for c in calls or ()]


def _without_nulls(call: ToolCall) -> Json:
    """Only whole arguments go. Inside one, as in a patch, null can be an order to clear a field.

    So can an empty text, unless the call creates something, which has nothing to clear.
    """
    if not isinstance(call.args, dict):
        return call.args
    blanks = (None, "") if name_parts(call.name)[:1] == ["create"] else (None,)
    return {key: value for key, value in call.args.items() if value not in blanks}


def http_method(call: ToolCall) -> str | None:
    method = call.args.get("method") if isinstance(call.args, dict) else None
    return method.upper() if isinstance(method, str) else None


def is_free(call: ToolCall, settings: CompareTools, approved: Iterable[ToolCall] = ()) -> bool:
    """The call that hands in the output is compared as the output, unless the fixture lists one."""
    if call.is_output and not any(known.is_output for known in approved):
        return True
    by_method = any(method.upper() == http_method(call) for method in settings.free_methods)
    return by_method or is_named(call.name, settings.free)


def is_compared(call: ToolCall, settings: CompareTools, approved: Iterable[ToolCall] = ()) -> bool:
    return not is_free(call, settings, approved) and not has_failed(
        call, settings.error_pattern, settings.common_errors
    )


def _demand(tool: str | None, severity: Severity = "major") -> Demand:
    return Demand("change", "tools", "tools", "makes the approved tool calls", severity, tool)


def compare_tools(
    ruleset: Defaults, fixture: FixtureFile, actual: list[ToolCall], grounds: Callable[[], list[Json]]
) -> Comparison:
    """The comparison with the closest of the approved lists of calls."""
    settings, rules = settings_for(ruleset, fixture), tool_claims(ruleset, fixture)
    ways = fixture.expected.ways
    expected = {call.name for way in ways for call in way}
    found = [_compare(way, actual, settings, rules, expected, grounds) for way in ways]
    best = min(found, key=_distance)
    best.unmatched = [claim for claim in best.unmatched if all(claim in each.unmatched for each in found)]
    return best


def _distance(comparison: Comparison) -> tuple[int, int]:
    return sum(finding.fails for finding in comparison.findings), len(comparison.questions)


def _compare(
    approved: list[ToolCall],
    actual: list[ToolCall],
    settings: CompareTools,
    rules: list[Claim],
    expected: set[str],
    grounds: Callable[[], list[Json]],
) -> Comparison:
    wanted_all, given_all = (as_compared(calls, settings.null_is_absent) for calls in (approved, actual))
    walk = Walk(rules, wanted_all, given_all, "tools", grounds)
    out = Comparison(unmatched=walk.unmatched())
    extras = {location for path in settings.may_add for location, _ in find(_rooted(path), given_all)}

    def rules_of_call(left: int) -> tuple[Rule, ...]:
        claim = walk.approved_plan.at.get((left,))
        return claim.rules if claim else EXACT

    def musts(left: int) -> Iterator[tuple[Location, Json]]:
        yield ("name",), approved[left].name
        yield from walk.musts(wanted_all[left]["args"], (left,), rules_of_call(left), ("args",))

    def between(left: int, right: int) -> Comparison:
        old, new = wanted_all[left]["args"], given_all[right]["args"]
        if extras and isinstance(old, dict) and isinstance(new, dict):
            new = {key: item for key, item in new.items() if key in old or (right, "args", key) not in extras}
        return walk.compare(Spot(old, new, (left, "args"), (right, "args")), rules_of_call(left))

    def distance(left: int, right: int) -> int | None:
        return len(between(left, right).findings) if approved[left].name == actual[right].name else None

    wanted = {
        index: wanted_all[index]
        for index, call in enumerate(approved)
        if is_compared(call, settings, approved)
    }
    given = {
        index: given_all[index] for index, call in enumerate(actual) if is_compared(call, settings, approved)
    }
    for index, call in enumerate(actual):
        if index not in given and not is_free(call, settings, approved):
            cause = brief(call.error if isinstance(call.error, str) or call.result is UNSET else call.result)
            message = f"{call.name} failed and was set aside: {cause}"
            out.findings.append(
                _demand(call.name, "minor").broken(f"$[{index}]", message, actual=given_all[index])
            )

    pairs = dict(zip(wanted, given, strict=False))
    if len(wanted) != len(given) or any(distance(left, right) != 0 for left, right in pairs.items()):
        pairs = pair_up(wanted, given, lambda left, right: distance(left, right) == 0, musts)
        pairs = with_closest(pairs, wanted, given, distance)
    for left, call_json in wanted.items():
        name = approved[left].name
        if left not in pairs:
            message = f"missing call: {name}({brief(approved[left].args, 200)})"
            out.findings.append(_demand(name).broken(f"$[{left}]", message, call_json))
            continue
        differences = between(left, pairs[left])
        out.questions += differences.questions
        out.findings += [replace(f, tool=name, message=f"{name}: {f.message}") for f in differences.findings]
    for right in sorted(given.keys() - pairs.values()):
        call = actual[right]
        is_new = settings.may_look_up and call.name not in expected
        harmless = is_new and is_named_as_lookup(call.name) and http_method(call) in (None, "GET", "HEAD")
        message = f"{'new lookup' if harmless else 'unexpected call'}: {call.name}({brief(call.args, 200)})"
        demand = _demand(call.name, "minor" if harmless else "major")
        out.findings.append(demand.broken(f"$[{right}]", message, actual=given[right]))

    if settings.order == "exact":
        expected_order = [wanted[left] for left in sorted(pairs)]
        actual_order = [wanted[left] for left in sorted(pairs, key=pairs.__getitem__)]
        if expected_order != actual_order:
            first, second = ([call["name"] for call in order] for order in (expected_order, actual_order))
            message = f"calls out of order: expected {', '.join(first)}; got {', '.join(second)}"
            out.findings.append(_demand(None).broken("$", message, expected_order, actual_order))
    return out
