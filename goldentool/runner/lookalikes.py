"""What need not be worked out again for an output that equals the approved one."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from goldentool.compare.check import check_of
from goldentool.compare.precedence import claims
from goldentool.core.doubts import Misgiving
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome
from goldentool.core.ruleset import RulesetFile
from goldentool.core.values import Json, equal

_MOST = 200


class Noticed(NamedTuple):
    idle_rules: tuple[str, ...] | None
    doubts: tuple[Misgiving, ...]


class Lookalikes:
    """Such an output passes every compare rule. What else it shows of its ruleset goes by its keys and types.

    It holds no verdict: the two values are compared, and the checks are run, every time.
    """

    def __init__(self, file: RulesetFile) -> None:
        self.file = file
        self._seen: dict[Hashable, Noticed] = {}
        own, checks = claims(file, None), list(map(check_of, file.checks))
        rules = [rule for claim in own for rule in claim.rules]
        paths = [*(claim.query for claim in own), *(repr(check.spelt()) for check in checks)]
        self._applies = not (
            any(rule.judges_equal_values or rule.doubts_values for rule in rules)
            or any(check.doubts_values for check in checks)
            or any(entry.inverted for entry in file.checks)
            or any("[?" in path.replace(" ", "") or ",?" in path.replace(" ", "") for path in paths)
        )

    def key(self, fixture: FixtureFile, outcome: Outcome) -> Hashable:
        """None unless the run gave what a fixture expects that has no rules of its own and no calls."""
        expect, output = fixture.expect, outcome.output
        if not (self._applies and expect) or outcome.failure or outcome.tools:
            return None
        if fixture.has_own_rules:
            return None
        if expect.tools is not None or expect.failure or not equal(expect.output, output):
            return None
        if expect.reply and (expect.reply != outcome.reply or outcome.unread.reply):
            return None
        may_hold_json = isinstance(output, str) and ("{" in output or "[" in output)
        return None if may_hold_json else _outline(output)

    def get(self, key: Hashable) -> Noticed | None:
        return self._seen.get(key)

    def note(self, key: Hashable, noticed: Noticed) -> None:
        if key is not None and len(self._seen) < _MOST:
            self._seen[key] = noticed


def _outline(value: Json) -> Any:
    if type(value) is dict:
        return tuple(value), *map(_outline, value.values())
    return (list, *map(_outline, value)) if type(value) is list else type(value)
