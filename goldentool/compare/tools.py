"""Holding a run's tool calls against `expect.tools`."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.matching import pair_up, with_closest
from goldentool.compare.precedence import EXACT, Claim, claims
from goldentool.compare.walk import Comparison, Spot, Walk
from goldentool.core.checks import Severity
from goldentool.core.findings import Demand
from goldentool.core.fixture import Defaults, FixtureFile
from goldentool.core.outcome import ToolCall
from goldentool.core.patterns import is_found
from goldentool.core.rules import CompareTools
from goldentool.core.values import Json, brief


def settings_for(ruleset: Defaults, fixture: Defaults) -> CompareTools:
    """`order`, `free` and `error_pattern` as they apply to one fixture."""
    base, own = ruleset.compare_tools or CompareTools(), fixture.compare_tools or CompareTools()
    order, pattern = own.order or base.order or "any", own.error_pattern or base.error_pattern
    return CompareTools(order=order, free=base.free + own.free, error_pattern=pattern)


def has_failed(call: ToolCall, error_pattern: str | None = None) -> bool:
    if call.error:
        return True
    if not isinstance(call.result, str):
        return False
    return is_found(error_pattern, call.result) if error_pattern else call.result.startswith("Error")


def is_named(name: str, globs: Iterable[str]) -> bool:
    return any(name == glob or fnmatchcase(name, glob) for glob in globs)


def _rooted(claim: Claim) -> Claim:
    """Paths start at the list of calls. One that starts with a name is short for every call."""
    rest = claim.path[1:]
    if rest.startswith("..") or not rest.startswith((".", "['", '["')):
        return claim
    whole_call = rest == ".args" or rest.startswith((".args.", ".args["))
    return claim._replace(query=f"$[*]{rest}" if whole_call else f"$[*].args{rest}")


def tool_claims(ruleset: Defaults, fixture: Defaults) -> list[Claim]:
    return list(map(_rooted, claims(ruleset.compare_tools, fixture.compare_tools)))


def as_compared(calls: Iterable[ToolCall] | None) -> list[dict[str, Json]]:
    return [{"name": call.name, "args": call.args} for call in calls or ()]


def _is_free(call: ToolCall, settings: CompareTools, approved: list[ToolCall]) -> bool:
    """The call that hands in the output is compared as the output, unless the fixture lists one."""
    return is_named(call.name, settings.free) or (call.is_output and not any(c.is_output for c in approved))


def is_compared(call: ToolCall, settings: CompareTools, approved: list[ToolCall]) -> bool:
    return not _is_free(call, settings, approved) and not has_failed(call, settings.error_pattern)


def _demand(tool: str | None, severity: Severity = "major") -> Demand:
    return Demand("change", "tools", "tools", "makes the approved tool calls", severity, tool)


def compare_tools(
    ruleset: Defaults, fixture: FixtureFile, actual: list[ToolCall], grounds: Callable[[], list[Json]]
) -> Comparison:
    approved, settings = fixture.expected.tools or [], settings_for(ruleset, fixture)
    wanted_all, given_all = as_compared(approved), as_compared(actual)
    walk = Walk(tool_claims(ruleset, fixture), wanted_all, given_all, "tools", grounds)
    out = Comparison(unmatched=walk.unmatched())

    def between(left: int, right: int) -> Comparison:
        claim = walk.approved_plan.at.get((left,))
        spot = Spot(approved[left].args, actual[right].args, (left, "args"), (right, "args"))
        return walk.compare(spot, claim.rules if claim else EXACT)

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
        if index not in given and not _is_free(call, settings, approved):
            cause = brief(call.error if isinstance(call.error, str) or call.result is UNSET else call.result)
            message = f"{call.name} failed and was set aside: {cause}"
            out.findings.append(
                _demand(call.name, "minor").broken(f"$[{index}]", message, actual=given_all[index])
            )

    pairs = dict(zip(wanted, given, strict=False))
    if len(wanted) != len(given) or any(distance(left, right) != 0 for left, right in pairs.items()):
        pairs = pair_up(wanted, given, lambda left, right: distance(left, right) == 0)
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
        message = f"unexpected call: {actual[right].name}({brief(actual[right].args, 200)})"
        out.findings.append(_demand(actual[right].name).broken(f"$[{right}]", message, actual=given[right]))

    if settings.order == "exact":
        expected_order = [wanted[left] for left in sorted(pairs)]
        actual_order = [wanted[left] for left in sorted(pairs, key=pairs.__getitem__)]
        if expected_order != actual_order:
            first, second = ([call["name"] for call in order] for order in (expected_order, actual_order))
            message = f"calls out of order: expected {', '.join(first)}; got {', '.join(second)}"
            out.findings.append(_demand(None).broken("$", message, expected_order, actual_order))
    return out
