"""A fixture under its ruleset, before and after: what it asserted and no longer does."""

from collections.abc import Iterator
from typing import NamedTuple

from goldentool.compare.check import check_of
from goldentool.compare.precedence import IGNORE, claims
from goldentool.compare.tools import as_compared, has_failed, is_compared, is_named, settings_for, tool_claims
from goldentool.core.digest import canonical
from goldentool.core.fixture import FixtureFile, KnownFailure
from goldentool.core.outcome import ToolCall
from goldentool.core.ruleset import RulesetFile
from goldentool.diff.changes import Weakening
from goldentool.diff.tool_calls import pair_calls
from goldentool.diff.weakening.checks import weakened_checks
from goldentool.diff.weakening.expectations import poorer_texts, removed_parts, worse_reply
from goldentool.diff.weakening.keys import weakened_keys
from goldentool.diff.weakening.rules import loosened_paths

_SWITCHES = {
    "may_look_up": ("tool_freed", "a new call that is named as a lookup no longer fails"),
    "common_errors": ("call_set_aside", "sets aside calls whose result is an error in any common form"),
    "null_is_absent": ("rule_loosened", "a null argument now equals an absent one"),
}


class Test(NamedTuple):
    ruleset: RulesetFile
    fixture: FixtureFile

    @property
    def pass_rate(self) -> float:
        return self.fixture.min_pass_rate or self.ruleset.min_pass_rate or 1


def weakened_defaults(old: RulesetFile, new: RulesetFile) -> Iterator[Weakening]:
    """What a fixture with no settings of its own loses."""
    bare = FixtureFile(input=None)
    return weakened_test(Test(old, bare), Test(new, bare))


def overrides(new: Test) -> Iterator[Weakening]:
    """A new fixture is weak only where it relaxes what its ruleset spells out, or is allowed to fail."""
    ruleset, fixture = new
    yield from loosened_paths(claims(ruleset, None), claims(*new), fixture.expected.output, unruled=IGNORE)
    yield from weakened_checks(ruleset.checks, ruleset.checks_for(fixture))
    if new.pass_rate < (ruleset.min_pass_rate or 0):
        yield _lowered_rate(ruleset.min_pass_rate or 1, new.pass_rate)
    yield from _known_failure(None, fixture.known_failure)


def weakened_test(old: Test, new: Test) -> Iterator[Weakening]:
    if not new.fixture.sealed:
        yield from _expectation(old, new)
    elif not old.fixture.sealed:
        yield Weakening("expectation_removed", "expect", "went into the vault, where no diff can see it")
    yield from weakened_keys(old.fixture, new.fixture)
    if old.fixture.origin == "decided" != new.fixture.origin:
        how = "gave way to a recording" if new.fixture.origin else "is no longer marked so"
        yield Weakening("decision_replaced", "expect", f"was decided by a person, and {how}")
    for tag in old.fixture.tags:
        if tag not in new.fixture.tags:
            yield Weakening("tag_removed", f"tag {tag}", "was removed, so a run by that tag leaves this out")
    yield from loosened_paths(claims(*old), claims(*new), new.fixture.expected.output)
    yield from _tools(old, new)
    yield from weakened_checks(*(test.ruleset.checks_for(test.fixture) for test in (old, new)))
    if new.pass_rate < old.pass_rate:
        yield _lowered_rate(old.pass_rate, new.pass_rate)
    yield from _known_failure(old.fixture.known_failure, new.fixture.known_failure)


def _lowered_rate(old: float, new: float) -> Weakening:
    return Weakening("pass_rate_lowered", "min_pass_rate", f"lowered: {old:g} → {new:g}")


def _known_failure(was: KnownFailure | None, now: KnownFailure | None) -> Iterator[Weakening]:
    if now and not was:
        yield Weakening("known_failure", "known_failure", f"may now fail until {now.until}: {now.reason}")
    elif now and was and now.until > was.until:
        yield Weakening("known_failure", "known_failure", f"extended: {was.until} → {now.until}")
    if now and was and now.crash and not was.excuses(now.crash):
        yield Weakening("known_failure", "known_failure", f"may now crash with {now.crash}")


def _expectation(old: Test, new: Test) -> Iterator[Weakening]:
    was, now = old.fixture.expected, new.fixture.expected
    yield from removed_parts(was, now)
    yield from worse_reply(was, now)
    yield from poorer_texts(was.output, now.output, claims(*old))
    if now.failure and not was.failure:
        if any(check_of(entry).needs_output for entry in new.ruleset.checks_for(new.fixture)):
            yield Weakening("failure_accepted", "expect.failure", "leaves the checks no output to check")
    elif was.tools and now.tools is not None and was.tools not in now.ways:
        yield from _poorer_calls(old, was.tools, now.tools)


def _poorer_calls(old: Test, before: list[ToolCall], after: list[ToolCall]) -> Iterator[Weakening]:
    pairs, settings = pair_calls(before, after), settings_for(*old)
    dropped = (call for at, call in enumerate(before) if at not in pairs)
    for name in dict.fromkeys(call.name for call in dropped if is_compared(call, settings, before)):
        yield Weakening("call_dropped", f"call {name}", "is no longer required")
    for left, right in pairs.items():
        if is_compared(before[left], settings, before):
            was, now = as_compared([before[left]]), as_compared([after[right]])
            yield from poorer_texts(was, now, tool_claims(*old), f"call {before[left].name} ")


def _tools(old: Test, new: Test) -> Iterator[Weakening]:
    was, now = settings_for(*old), settings_for(*new)
    for name in dict.fromkeys(now.free):
        if not is_named(name, was.free):
            yield Weakening("tool_freed", f"tool {name}", "is now free: its calls may come and go")
    if (was.order, now.order) == ("exact", "any"):
        yield Weakening("order_freed", "compare_tools.order", "loosened: exact → any")
    if was.error_pattern != now.error_pattern:
        patterns = " → ".join(settings.error_pattern or "^Error" for settings in (was, now))
        message = f"sets other calls aside: {patterns}"
        yield Weakening("call_set_aside", "compare_tools.error_pattern", message)
    for method in dict.fromkeys(now.free_methods):
        if method not in was.free_methods:
            yield Weakening("tool_freed", f"method {method}", "is now free: its calls may come and go")
    for key, (kind, message) in _SWITCHES.items():
        if getattr(now, key) and not getattr(was, key):
            yield Weakening(kind, f"compare_tools.{key}", message)
    for path in dict.fromkeys(now.may_add):
        if path not in was.may_add:
            yield Weakening("rule_loosened", f"tools {path}", "may now be given where it was not approved")
    approved = [_calls(way) for way in old.fixture.expected.ways]
    for way in new.fixture.expected.or_tools:
        if _calls(way) not in approved or len(approved) == 1:
            names = ", ".join(call.name for call in way) or "no call"
            yield Weakening("alternative_added", "expect.or_tools", f"also accepts: {names}")
    before, after = old.fixture.expected.tools or [], new.fixture.expected.tools or []
    for left, right in pair_calls(before, after).items() if before != after else ():
        if has_failed(after[right], None, now.common_errors) and not has_failed(
            before[left], None, now.common_errors
        ):
            message = "is now marked as failed, so it is no longer required"
            yield Weakening("call_set_aside", f"call {after[right].name}", message)
    ways = map(as_compared, new.fixture.expected.ways)
    rules = tool_claims(*old), tool_claims(*new)
    found = [weakening for way in ways for weakening in loosened_paths(*rules, way, "tools ")]
    yield from (weakening for at, weakening in enumerate(found) if weakening not in found[:at])


def _calls(way: list[ToolCall]) -> list[str]:
    return [canonical(call.plain()) for call in way]
