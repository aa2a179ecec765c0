"""The rules learned so far, and the questions that were left open."""

import copy
import glob
from collections.abc import Mapping
from typing import TypeVar

import msgspec

from goldentool.core.findings import Place
from goldentool.core.fixture import Defaults, FixtureFile
from goldentool.core.outcome import ToolCall
from goldentool.core.paths import find
from goldentool.core.ruleset import RulesetFile
from goldentool.core.typed import parse
from goldentool.core.values import Json
from goldentool.learning.proposal import Approved, Disagreement, Grounds, Resolver, WrittenRule

_File = TypeVar("_File", bound=Defaults)
_KEYS = ("ignore", "compare", "compare_tools")
_LISTS = ("ignore", "free", "free_methods", "may_add")


def with_rules(file: _File, changed: Mapping[str, Json]) -> _File:
    """The ruleset or fixture as it will be read once a proposal is written."""
    if not changed:
        return file
    keys = {key: item for key, item in changed.items() if key != "or_tools"}
    parsed = parse(keys, Defaults)
    new = {key: getattr(parsed, key) for key in keys}
    if "or_tools" in changed and isinstance(file, FixtureFile):
        ways = msgspec.convert(changed["or_tools"], list[list[ToolCall]])
        new["expect"] = msgspec.structs.replace(file.expected, or_tools=ways)
    return msgspec.structs.replace(file, **new)


def as_written(value: Mapping[str, Json], changed: Mapping[str, Json]) -> dict[str, Json]:
    """A fixture's file with a proposal's keys in it."""
    new = {**value, **changed}
    if ways := new.pop("or_tools", None):
        new["expect"] = new.get("expect", {}) | {"or_tools": ways}
    return new


def _quotes_values(rule: WrittenRule | None) -> bool:
    if not isinstance(rule, dict):
        return False
    return "one_of" in rule or any(isinstance(item, list) and item for item in rule.get("prose", {}).values())


class Rulebook:
    def __init__(self, ruleset: RulesetFile, approved: Mapping[str, Approved], resolve: Resolver) -> None:
        self._ruleset, self._approved, self.allows = ruleset, approved, resolve
        self._added: dict[str | None, dict[tuple[Place, str, bool], Grounds]] = {}
        self._ways: dict[str | None, list[Json]] = {}
        self.undecided: list[Disagreement] = []

    def add(self, scope: str | None, place: Place, subject: str, rule: WrittenRule, reason: str) -> None:
        if self._may_hold(scope, rule):
            evidence = Grounds(scope, place, subject, rule, reason)
            self._added.setdefault(scope, {}).setdefault((place, subject, rule in _LISTS[1:]), evidence)

    def add_way(self, fixture_id: str, calls: list[dict[str, Json]]) -> None:
        stored = self._approved[fixture_id].fixture.expected.or_tools
        self._ways.setdefault(fixture_id, [[call.plain() for call in way] for way in stored]).append(calls)
        reason = "approved draws make different changes, and a run may match any of them"
        self.add(fixture_id, "tools", "or_tools", "or_tools", reason)

    def drop_idle_rules(self, fixture_id: str, ways: list[list[Json]]) -> None:
        """A rule for an argument that only an unstored draw gave would be reported as matching nothing."""
        added = self._added.get(fixture_id, {})
        for key, item in list(added.items()):
            is_path = item.place == "tools" and item.subject.startswith("$")
            if is_path and not any(find(item.subject, way) for way in ways):
                del added[key]

    def ruleset(self) -> RulesetFile:
        """As it stands with the rules so far."""
        return with_rules(self._ruleset, self.changed(None))

    def fixture(self, fixture_id: str) -> FixtureFile:
        return with_rules(self._approved[fixture_id].fixture, self.changed(fixture_id))

    def ask(self, decision: Disagreement) -> bool:
        """Whether the user allows it. Its rule is then added, and otherwise it stays undecided."""
        if not self._may_hold(decision.fixture, decision.allow):
            decision = msgspec.structs.replace(decision, allow=None)
        if decision.allow is None or not self.allows(decision):
            self.undecided.append(decision)
            return False
        reason = f"{decision.reason}; allowed on request"
        self.add(decision.fixture, decision.place, decision.path, decision.allow, reason)
        return True

    def _may_hold(self, scope: str | None, rule: WrittenRule | None) -> bool:
        # A sealed fixture's values are erasable, and its rules are in a tracked file.
        return scope is None or not (self._approved[scope].fixture.sealed and _quotes_values(rule))

    def shared_rule(self, path: str) -> WrittenRule | None:
        evidence = self._added.get(None, {}).get(("output", path, False))
        return evidence.rule if evidence else None

    def take_ignores(self, scope: str | None) -> list[Grounds]:
        """Withdraw the rules that ignore a part of the output."""
        added = self._added.get(scope, {})
        keys = [key for key, item in added.items() if item.place == "output" and item.rule == "ignore"]
        return [added.pop(key) for key in keys]

    @property
    def evidence(self) -> tuple[Grounds, ...]:
        scopes = None, *self._approved
        return tuple(item for scope in scopes for item in self._added.get(scope, {}).values())

    def changed(self, scope: str | None) -> dict[str, Json]:
        if not self._added.get(scope):
            return {}
        file = self._ruleset if scope is None else self._approved[scope].fixture
        before = Defaults(**{key: getattr(file, key) for key in _KEYS}).plain()
        after = copy.deepcopy(before)
        for item in self._added[scope].values():
            section = after if item.place == "output" else after.setdefault("compare_tools", {})
            if item.rule == "on":
                section[item.subject] = True
            elif item.rule == "or_tools":
                continue
            elif isinstance(item.rule, str) and item.rule in _LISTS:
                # A tool's name is read as a glob too, so one that holds * must not free the others.
                name = glob.escape(item.subject) if item.rule == "free" else item.subject
                if name not in section.setdefault(item.rule, []):
                    section[item.rule].append(name)
            else:
                section.setdefault("compare", {})[item.subject] = copy.deepcopy(item.rule)
        rules = {key: after[key] for key in _KEYS if after.get(key, {}) != before.get(key, {})}
        return rules | ({"or_tools": self._ways[scope]} if scope in self._ways else {})
