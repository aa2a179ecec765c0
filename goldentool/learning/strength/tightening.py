"""For damage that survived: the rule that let it by, and the mildest change that is seen to catch it."""

import re
from collections.abc import Iterator

from goldentool.compare.precedence import IGNORE, Claim, Plan, claims
from goldentool.compare.rule import Rule
from goldentool.compare.rules.prose import Prose
from goldentool.compare.rules.within import Within
from goldentool.compare.text.extraction import facts, facts_within
from goldentool.compare.text.fact import FactIndex
from goldentool.compare.tools import as_compared, is_named, settings_for, tool_claims
from goldentool.core import layout
from goldentool.core.fixture import Defaults, FixtureFile
from goldentool.core.paths import find, format_path, format_step, quote
from goldentool.core.plugins import Plugin
from goldentool.core.ruleset import RulesetFile
from goldentool.core.typed import parse
from goldentool.core.values import Json, includes, to_json
from goldentool.learning.strength.damage import Damage
from goldentool.learning.strength.examiner import Examination, Examiner, approved_run
from goldentool.learning.strength.scores import Tightening
from goldentool.runner.jobs import Job
from goldentool.store.yaml.writing import flow

_WORD = re.compile(r"\w+(?:['’.,:@-]\w+)*")
_MOST_WORDS = 4


def _added(value: Json, part: Json) -> Json:
    """Lists grow. A path's rules are replaced whole."""
    merged = dict(value)
    for key, item in part.items():
        if key == "compare_tools":
            merged[key] = _added(value.get(key, {}), item)
        else:
            merged[key] = (
                value.get(key, {}) | item if isinstance(item, dict) else [*value.get(key, []), *item]
            )
    return merged


def _removed(value: Json, part: Json) -> Json:
    if isinstance(value, list):
        return [item for item in value if item not in part]
    return {key: _removed(item, part[key]) if key in part else item for key, item in value.items()}


def tightened(file: Json, tightening: Tightening) -> Json:
    """A file's content after the change."""
    return _added(_removed(file, tightening.remove), tightening.add)


def _spelt(rule: Rule) -> Json:
    if isinstance(rule, Plugin):
        return {"use": rule.use} | ({"with": rule.options} if rule.options else {})
    return {rule.technique: rule.spelt()} if rule.plain() else rule.technique


def _telling_phrase(approved: str, damaged: str, lost: str) -> str | None:
    """The fewest words that only the approved text has: a whole sentence would tie down the wording."""
    start = next(
        (at for at, (a, b) in enumerate(zip(approved, damaged, strict=False)) if a != b), len(damaged)
    )
    near = start - 30, start + min(len(lost or approved), 300) + 30
    words = [word.span() for word in _WORD.finditer(approved) if near[0] < word.end() < near[1]]
    for size in range(_MOST_WORDS):
        phrases = (approved[first[0] : last[1]] for first, last in zip(words, words[size:], strict=False))
        if telling := [phrase for phrase in phrases if len(phrase) > 2 and phrase not in damaged]:
            return max(telling, key=lambda phrase: (bool(facts(phrase)), len(phrase)))
    return None


class Tightener:
    """For one fixture."""

    def __init__(self, job: Job, examiner: Examiner) -> None:
        self._job, self._examiner, self._approved = job, examiner, approved_run(job.fixture)
        self._ruleset, self._fixture = job.ruleset.file, job.fixture
        self._path = job.ruleset.suite.fixture_path(job.subject)
        self._tried: dict[str, Examination | None] = {}
        self._calls = as_compared(self._approved.tools)

    def _claim(self, damage: Damage) -> Claim | None:
        if damage.tool:
            return Plan(tool_claims(self._ruleset, self._fixture), self._calls).governing(damage.location)
        return Plan(claims(self._ruleset, self._fixture), self._approved.output).governing(damage.location)

    def _freeing(self, damage: Damage) -> list[str]:
        free = settings_for(self._ruleset, self._fixture).free
        return [glob for glob in free if damage.tool and is_named(damage.tool, [glob])]

    def culprit(self, damage: Damage) -> str:
        if globs := self._freeing(damage):
            return f"free: {globs[0]}"
        if claim := self._claim(damage):
            return f"{claim.path}: {flow(list(map(_spelt, claim.rules)))[1:-1]}"
        if not damage.tool:
            return "compare"
        return "or_tools" if self._fixture.expected.or_tools else "compare_tools"

    def tightening(self, damage: Damage) -> Tightening | None:
        for candidate in self._candidates(damage):
            examination = self._under(candidate)
            if examination and examination.of(damage.outcome).failed:
                return candidate
        return None

    def _under(self, tightening: Tightening) -> Examination | None:
        """None if the approved run would no longer pass."""
        key = to_json(tightening)
        if key not in self._tried:
            ruleset, fixture = self._ruleset, self._fixture
            if tightening.file == self._path:
                fixture = parse(tightened(fixture.plain(), tightening), FixtureFile)
            else:
                ruleset = parse(tightened(ruleset.plain(), tightening), RulesetFile)
            examination = self._examiner.under(self._job, ruleset, fixture)
            self._tried[key] = None if examination.of(self._approved).failed else examination
        return self._tried[key]

    def _candidates(self, damage: Damage) -> Iterator[Tightening]:
        if damage.tool and (len(damage.location) == 1 or self._freeing(damage)):
            yield from self._for_call(damage, damage.tool)
            return
        path, claim = format_path(damage.location), self._claim(damage)
        [(_, approved)] = find(path, self._calls if damage.tool else self._approved.output)
        for rules in self._milder_than_exact(claim, approved, damage):
            yield self._rule(damage, len(damage.location), rules[0] if len(rules) == 1 else rules)
        if isinstance(approved, str) and not damage.tool:
            damaged = "".join(str(value) for _, value in find(path, damage.outcome.output))
            if phrase := _telling_phrase(approved, damaged, damage.lost):
                yield Tightening(self._path, {"checks": [{"contains": {"path": path, "text": phrase}}]}, {})
        for depth in range(len(damage.location), 1 if damage.tool else -1, -1):
            yield self._rule(damage, depth, "exact")
        if damage.tool:
            yield from self._for_call(damage, damage.tool)

    def _milder_than_exact(self, claim: Claim | None, approved: Json, damage: Damage) -> Iterator[list[Json]]:
        rules = claim.rules if claim and claim.rules != IGNORE else ()
        spelt = list(map(_spelt, rules))
        for at, rule in enumerate(rules):
            stricter: list[Json] = [{"within": "1%"}] if isinstance(rule, Within) else []
            if isinstance(rule, Prose):
                options = rule.plain()
                lost = [fact for fact in facts(damage.lost) if not fact.weak]
                if lost and rule.keep is not None:
                    stricter.append({"prose": options | {"keep": [*rule.keep, lost[0].text]}})
                index = FactIndex(lost)
                others = [item for item in rule.may_omit if not any(f in index for f in facts_within([item]))]
                if 0 < len(others) < len(rule.may_omit):
                    stricter.append({"prose": options | {"may_omit": others}})
                if damage.kind in ("name", "reverse") and damage.lost.isalpha():
                    stricter.append({"prose": options | {"mention": [*rule.mention, damage.lost]}})
                for key in options:
                    rest = {name: value for name, value in options.items() if name != key}
                    if Prose(**rest).meets(rule, approved):
                        stricter.append({"prose": rest} if rest else "prose")
                stricter += ["prose"] if len(options) > 1 and Prose().meets(rule, approved) else []
            yield from ([*spelt[:at], other, *spelt[at + 1 :]] for other in stricter)
        if isinstance(approved, str) and not any(isinstance(rule, Prose) for rule in rules):
            yield [*spelt, "prose"]

    def _rule(self, damage: Damage, depth: int, rules: Json) -> Tightening:
        """The fixture's own rule on one node, which outranks the ruleset's."""
        location, claim = damage.location[:depth], self._claim(damage)
        path = format_path(location)
        if damage.tool:
            path = f"$[?@.name=={quote(damage.tool)}]" + "".join(map(format_step, location[1:]))
        add: Json = {"compare": {path: rules}}
        remove: Json = {}
        if claim and claim.from_fixture:
            found = find(claim.query, self._calls if damage.tool else self._approved.output)
            is_same_node = any(place == location for place, _ in found)
            if is_same_node and claim.rules == IGNORE:
                remove = {"ignore": [claim.path]}
            elif is_same_node and (damage.tool or len(found) == 1):
                add = {"compare": {claim.path: rules}}
        if damage.tool:
            add, remove = {"compare_tools": add}, remove and {"compare_tools": remove}
        return Tightening(self._path, add, remove)

    def _for_call(self, damage: Damage, tool: str) -> Iterator[Tightening]:
        files: dict[str, Defaults] = {
            self._path: self._fixture,
            layout.ruleset_file(self._job.ruleset.name): self._ruleset,
        }
        for path, file in files.items():
            if file.compare_tools and tool in file.compare_tools.free:
                yield Tightening(path, {}, {"compare_tools": {"free": [tool]}})
        args = self._calls[int(damage.location[0])]["args"]
        keys = damage.location[2:3] if isinstance(args, dict) else ()
        wanted = {key: args[key] for key in keys}
        times = sum(
            call["name"] == tool and (not wanted or includes(call["args"], wanted)) for call in self._calls
        )
        check = {"name": tool, **({"args": wanted} if wanted else {}), "times": times}
        yield Tightening(self._path, {"checks": [{"tool_called": check}]}, {})
