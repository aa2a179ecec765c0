"""The object that a test compares its values with, and what it has been given."""

import sys
from collections.abc import Callable, Mapping, Sequence
from types import TracebackType

from goldentool.compare.expectation import changes
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome
from goldentool.core.paths import quote
from goldentool.core.rules import PathRules
from goldentool.core.ruleset import RulesetFile
from goldentool.core.typed import Misfit, parse
from goldentool.core.values import Json, as_json

Rules = dict[str, Json]


def layered(*layers: Rules) -> Rules:
    """`ignore` and `compare` of them all. Of two rules for one path, the later stands."""
    ignore: list[str] = []
    compare: dict[str, Json] = {}
    for layer in layers:
        ignored, compared = layer.get("ignore", []), layer.get("compare", {})
        ignore = [path for path in dict.fromkeys([*ignore, *ignored]) if path not in compared]
        compare = {path: rule for path, rule in compare.items() if path not in ignored} | compared
    return {key: rules for key, rules in (("ignore", ignore), ("compare", compare)) if rules}


class Comparisons:
    """One test's values, as one output: the value itself, or an object if they are several or named.

    `standing` gives the ruleset, and the rules that the stored fixture has.
    """

    def __init__(self, standing: Callable[[], tuple[RulesetFile, Rules]]) -> None:
        self._standing = standing
        self._values: dict[str, Json] = {}
        self._rules: dict[str, Rules] = {}
        self._unnamed = 0
        self.place: TracebackType | None = None
        self.fault: str | None = None
        self.is_open = True

    @property
    def _is_bare(self) -> bool:
        return len(self._values) == self._unnamed == 1

    @property
    def output(self) -> Json:
        return self._values["1"] if self._is_bare else self._values or None

    @property
    def rules(self) -> Rules:
        return layered(*(self._rooted(name, rules) for name, rules in self._rules.items()))

    def _rooted(self, name: str, rules: Rules) -> Rules:
        root = "$" if self._is_bare else f"$.{name}" if name.isidentifier() else f"$[{quote(name)}]"
        return {
            "ignore": [root + path[1:] for path in rules.get("ignore", [])],
            "compare": {root + path[1:]: rule for path, rule in rules.get("compare", {}).items()},
        }

    def _refusal(self, message: str) -> GoldenError:
        """It fails the test even if it is caught."""
        self.fault = self.fault or message
        return GoldenError(message)

    def _json(self, value: object) -> Json:
        __tracebackhide__ = True
        if not self.is_open:
            raise GoldenError("this `golden` belongs to a test that has ended")
        try:
            return as_json(value)
        except ValueError as error:
            raise self._refusal(f"this value cannot be compared with a golden: {error}") from None

    def add(self, value: object, name: str | None, rules: Rules) -> None:
        __tracebackhide__ = True
        value, key = self._json(value), name or str(self._unnamed + 1)
        if key in self._values:
            raise self._refusal(f"this test has two comparisons named {key!r}")
        self._unnamed += name is None
        self._values[key], self._rules[key] = value, rules

    def differs(self, value: object, name: str | None, rules: Rules) -> bool:
        """From the value that `==` was given, which the test's verdict holds to the golden."""
        __tracebackhide__ = True
        value, key = self._json(value), name or next(reversed(self._values), "")
        if key not in self._values:
            raise self._refusal(
                "`!= golden` needs an `== golden` before it, which gives the value to differ from"
            )
        ruleset, stored = self._standing()
        written = {"input": None, "expect": {"output": self.output}}
        fixture = parse(written | layered(stored, self.rules, self._rooted(key, rules)), FixtureFile)
        other = value if self._is_bare else self._values | {key: value}
        comparison = changes(ruleset, fixture, Outcome(output=other), None)
        if any(finding.fails for finding in comparison.findings):
            return True
        if comparison.questions:
            raise self._refusal("`!= golden` asks no model or plug-in, and only one could tell these apart")
        return False


class Golden:
    """`value == golden` hands the value over and is true. The test gets its verdict when it has ended."""

    __array_ufunc__ = None  # An array is then compared whole, and not item by item.

    def __init__(self, comparisons: Comparisons, name: str | None = None, rules: Rules | None = None) -> None:
        self._comparisons, self._name, self._rules = comparisons, name, rules or {}

    def __call__(
        self,
        *,
        compare: Mapping[str, Json] | str | None = None,
        ignore: Sequence[str] | str = (),
        name: str | None = None,
    ) -> "Golden":
        """The same golden with more rules, written as in a fixture. A bare rule is for the whole value."""
        __tracebackhide__ = True
        if name is not None and not (isinstance(name, str) and name):
            raise GoldenError(f"golden(): a name is a text, not {name!r}")
        try:
            rules = {
                "compare": {"$": compare} if isinstance(compare, str) else as_json(compare or {}),
                "ignore": [ignore] if isinstance(ignore, str) else as_json(ignore),
            }
            parse(rules, PathRules)
        except (Misfit, ValueError) as error:
            raise GoldenError(f"golden(): {error}") from None
        return Golden(self._comparisons, name or self._name, layered(self._rules, rules))

    def __eq__(self, value: object) -> bool:
        __tracebackhide__ = True
        self._comparisons.add(value, self._name, self._rules)
        frame = sys._getframe(1)
        self._comparisons.place = TracebackType(None, frame, frame.f_lasti, frame.f_lineno)
        return True

    def __ne__(self, value: object) -> bool:
        __tracebackhide__ = True
        return self._comparisons.differs(value, self._name, self._rules)

    def __repr__(self) -> str:
        return f"golden(name={self._name!r})" if self._name else "golden"
