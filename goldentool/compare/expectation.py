"""Holding an outcome against a fixture's `expect`."""

from collections.abc import Iterator

from msgspec import UNSET

from goldentool.compare.precedence import Plan, claims, describe
from goldentool.compare.tools import compare_tools, settings_for
from goldentool.compare.walk import Comparison, Spot, Walk
from goldentool.core.doubts import Doubt
from goldentool.core.errors import NoVerdict
from goldentool.core.findings import Demand, Finding, Place
from goldentool.core.fixture import Expect, FixtureFile
from goldentool.core.outcome import Outcome, Reply
from goldentool.core.paths import find, format_path
from goldentool.core.ruleset import RulesetFile
from goldentool.core.values import Json, brief, nodes


def changes(ruleset: RulesetFile, fixture: FixtureFile, outcome: Outcome, input: Json) -> Comparison:
    """`unmatched` is left holding the ruleset's rules that match nothing; the fixture's become findings."""
    expect = fixture.expected

    def grounds() -> list[Json]:
        calls = outcome.known_tools()
        return [value for value in (input, *(call.result for call in calls)) if value is not UNSET]

    out = Comparison()
    if outcome.failure != expect.failure:
        out.findings.append(_other_ending(expect, outcome))
    elif expect.output is not UNSET:
        walk = Walk(claims(ruleset, fixture), expect.output, outcome.output, "output", grounds)
        out = walk.compare(Spot(expect.output, outcome.output))
        if unmatched := walk.unmatched():
            _note_unmatched(out, Comparison(unmatched=unmatched), "output")
    if expect.tools is not None:
        calls = compare_tools(ruleset, fixture, outcome.known_tools(), grounds)
        if not any(finding.fails for finding in calls.findings):
            outcome.seen_tools()  # a run that tells of no calls lacks the expected ones, and meets no rule
        _note_unmatched(out, calls, "tools")
    if expect.reply and outcome.unread.reply:
        raise NoVerdict(f"expect.reply cannot be checked: {outcome.unread.reply}")
    if expect.reply and outcome.reply:
        out.findings += _reply_changes(expect.reply, outcome.reply)
    return out


def _note_unmatched(out: Comparison, part: Comparison, place: Place) -> None:
    own = [claim for claim in part.unmatched if claim.from_fixture]
    part.unmatched = [claim for claim in part.unmatched if not claim.from_fixture]
    out.extend(part)
    demand = Demand("change", "unused_rule", place, "every rule applies to something", "minor")
    for claim in own:
        message = f"the rule {describe(claim)} matches nothing in the approved {place}"
        out.findings.append(demand.broken(claim.path, message))


def _other_ending(expect: Expect, outcome: Outcome) -> Finding:
    wanted = f"the failure {expect.failure}" if expect.failure else "an output"
    got = f"the failure {outcome.failure}" if outcome.failure else f"the output {brief(outcome.output)}"
    endings = expect.failure or expect.output, outcome.failure or outcome.output
    demand = Demand("change", "failure", "output", f"ends with {wanted}")
    return demand.broken("$", f"expected {wanted}, got {got}", *endings)


def _reply_changes(approved: Reply, actual: Reply) -> list[Finding]:
    demand = Demand("change", "reply", "reply", "the model's last reply has the approved structure")
    seen = actual.plain()
    return [
        demand.broken(f"$.{key}", f"{key}: expected {brief(value)}, got {brief(seen[key])}", value, seen[key])
        for key, value in approved.plain().items()
        if key in seen and seen[key] != value
    ]


def can_fail(ruleset: RulesetFile, fixture: FixtureFile) -> bool:
    """Whether the fixture asserts anything at all."""
    expect = fixture.expected
    if fixture.known_failure and fixture.known_failure.crash:
        return True
    if expect.failure or {check.severity for check in ruleset.checks_for(fixture)} - {"minor"}:
        return True
    if expect.tools is not None and "*" not in settings_for(ruleset, fixture).free:
        return True
    if expect.output is UNSET:
        return bool(expect.reply and expect.reply.plain())
    if not ruleset.ignore and not fixture.ignore:
        return True
    plan = Plan(claims(ruleset, fixture), expect.output)
    return any(
        not plan.ignores(location)
        for location, value in nodes(expect.output)
        if not (value and isinstance(value, dict | list))
    )


def expectation_doubts(fixture: FixtureFile, run: Outcome | None) -> Iterator[Doubt]:
    """What a fixture says, and nothing is held to."""
    expect, tools = fixture.expected, fixture.compare_tools
    if fixture.sealed or expect.failure:
        return
    if fixture.compare and expect.output is UNSET:
        yield Doubt("compare has no expect.output to compare with, so its rules are not used")
    if tools and (tools.order or tools.compare) and expect.tools is None:
        yield Doubt("compare_tools has no expect.tools to compare with, so any calls pass")
    if run and expect.reply and run.output is not UNSET and not run.unread.reply:
        seen = run.reply.plain() if run.reply else {}
        if not run.reply:
            yield Doubt("expect.reply was not checked: the run has no reply of a model")
        elif untold := [key for key, value in expect.reply.plain().items() if value and key not in seen]:
            yield Doubt(f"expect.reply was not checked in full: the run tells no {' or '.join(untold)}")


def unguarded_texts(ruleset: RulesetFile, fixture: FixtureFile, name: str) -> Iterator[tuple[str, Doubt]]:
    """Each approved text that one rule is left to guard, and says that it cannot."""
    output, own = fixture.expected.output, claims(ruleset, fixture)
    if output is UNSET or not own:
        return
    plan, checks = Plan(own, output), (e.check for e in ruleset.checks_for(fixture) if not e.inverted)
    paths = [getattr(check, "path", "$") for check in checks if check.technique == "contains"]
    checked = [location for path in paths for location, _ in find(path, output)]
    for location, text in nodes(output):
        claim = plan.governing(location) if isinstance(text, str) else None
        rules = [rule for rule in claim.rules if not rule.shape_only] if claim else []
        if len(rules) == 1 and not any(location[: len(above)] == above for above in checked):
            yield from ((format_path(location), doubt) for doubt in rules[0].doubts_alone(text, name))
