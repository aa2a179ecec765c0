"""One promptfoo test, with the configuration's defaults, as fixtures and an account of the rest."""

from collections.abc import Iterator
from typing import NamedTuple

from goldentool.authoring.promptfoo.assertions import BUDGETS, SCORED, converter_for, signed, to_check
from goldentool.authoring.promptfoo.graded import Graders
from goldentool.authoring.promptfoo.omissions import OBSTACLES, Omission, Unconvertible
from goldentool.authoring.promptfoo.scripts import SCRIPTS, script_check
from goldentool.authoring.promptfoo.sources import Sources, is_file
from goldentool.authoring.promptfoo.variables import combinations, fill, read_variables, with_references
from goldentool.core.values import Json, as_text, brief, is_number, to_json

WEAKER = "partly-imported"

_TEST_KEYS = ("description", "vars", "assert", "options", "threshold", "assertScoringFunction")
_OPTIONS = (
    "transform",
    "postprocess",
    "disableVarExpansion",
    "disableDefaultAsserts",
    "provider",
    "rubricPrompt",
    "factuality",
)
_ASSERTION_KEYS = ("type", "value", "metric", "weight", "transform")
_NO_PLACE = "a fixture has no such setting"


class _Assertion(NamedTuple):
    """`obstacle` is why it cannot be a check whatever it says. A `minor` one never fails its test."""

    settings: dict[str, Json]
    minor: bool = False
    obstacle: str | None = None

    @property
    def label(self) -> str:
        kind = as_text(self.settings.get("type", "an assertion"))
        return f"{kind} {brief(self.settings['value'], 50)}" if "value" in self.settings else kind


def _base(settings: dict[str, Json]) -> str:
    return as_text(settings.get("type")).removeprefix("not-")


def _mapping(value: Json, what: str) -> dict[str, Json]:
    if isinstance(value, Unconvertible):
        raise value
    if value is not None and not isinstance(value, dict):
        raise Unconvertible(f"{what} is not a mapping")
    return value or {}


class Conversion:
    def __init__(self, place: str, sources: Sources, graders: Graders) -> None:
        self._place, self._sources, self._graders = place, sources, graders
        self.omissions: dict[Omission, None] = {}

    def _omit(self, what: str, why: object) -> None:
        self.omissions[Omission(self._place, what, str(why))] = None

    def fixtures(self, test: Json, defaults: Json) -> list[dict[str, Json]]:
        try:
            test = _mapping(self._sources.follow(test), "it")
            return self._fixtures(test, _mapping(defaults, "defaultTest"))
        except OBSTACLES as why:
            self._omit("not imported", why)
            return []

    def _fixtures(self, test: dict[str, Json], defaults: dict[str, Json]) -> list[dict[str, Json]]:
        sources, merged = self._sources, defaults | test
        options = _mapping(sources.follow_all(defaults.get("options")), "options")
        options = options | _mapping(sources.follow_all(test.get("options")), "options")
        if defaults.get("provider"):  # promptfoo's grader too, unless another is named
            options = {"provider": defaults["provider"]} | options
        unknown = [key for key in merged if key not in _TEST_KEYS]
        for key in unknown + [f"options.{key}" for key in options if key not in _OPTIONS]:
            self._omit(key, _NO_PLACE)
        if options.get("transformVars"):
            raise Unconvertible("its vars go through transformVars, which is code")
        variables = read_variables(defaults.get("vars"), sources) | read_variables(test.get("vars"), sources)
        inputs = combinations(variables, not options.get("disableVarExpansion"), sources)
        parts = (test,) if options.get("disableDefaultAsserts") else (defaults, test)
        listed = [item for part in parts for item in self._listed(part)]
        assertions = list(self._flattened(listed, merged.get("threshold"), 0))
        if merged.get("assertScoringFunction"):
            assertions = [a._replace(obstacle="assertScoringFunction decides the test") for a in assertions]
        description = as_text(merged["description"]) if merged.get("description") else None
        made = (self._fixture(description, given, assertions, options) for given in inputs)
        return [fixture for fixture in made if fixture]

    def _listed(self, holder: dict[str, Json]) -> list[Json]:
        listed = self._sources.follow(holder.get("assert")) or []
        if not isinstance(listed, list):
            raise Unconvertible("assert is not a list")
        return listed

    def _flattened(self, listed: list[Json], threshold: Json, depth: int) -> Iterator[_Assertion]:
        """Under a threshold, an assertion is a requirement only if the score cannot reach it without."""
        if threshold is not None and not is_number(threshold):
            raise Unconvertible(f"the threshold {brief(threshold)} is not a number")
        found = list(map(self._resolved, listed))
        weights = [assertion.settings.get("weight", 1) for assertion in found]
        if not all(is_number(weight) and weight >= 0 for weight in weights):
            raise Unconvertible("a weight is not a number of 0 or more")
        total = sum(weights)
        for assertion, weight in zip(found, weights, strict=True):
            settings, _, obstacle = assertion
            if threshold is not None and weight and (total - weight) / total >= threshold:
                obstacle = f"it may fail and the score still reach the threshold of {threshold}"
            elif threshold is not None and weight and _base(settings) in SCORED:
                obstacle = "it gives a partial score towards a threshold; set one on the assertion itself"
            inner = [assertion]
            if settings.get("type") == "assert-set" and not assertion.obstacle:
                if depth:
                    raise Unconvertible("an assert-set holds another")
                metric = {key: value for key, value in settings.items() if key == "metric"}
                members = self._flattened(self._listed(settings), settings.get("threshold"), 1)
                inner = [member._replace(settings=metric | member.settings) for member in members]
                if threshold is not None:
                    obstacle = obstacle or "its assert-set gives a partial score towards the test's threshold"
            for one in inner:
                yield _Assertion(one.settings, one.minor or not weight, obstacle or one.obstacle)

    def _resolved(self, item: Json) -> _Assertion:
        try:
            item = self._sources.follow(item)
            return _Assertion(_mapping(self._sources.value(item) if is_file(item) else item, "it"))
        except OBSTACLES as why:
            return _Assertion({}, obstacle=str(why))

    def _fixture(
        self,
        description: str | None,
        given: dict[str, Json],
        assertions: list[_Assertion],
        options: dict[str, Json],
    ) -> dict[str, Json] | None:
        variables, unfilled = with_references(given)
        for name in unfilled:
            self._omit(
                f"the template in the var {name}", "only {{ name }} is filled in, so it stays as typed"
            )
        checks: dict[str, Json] = {}
        tags: dict[str, None] = {}
        for assertion in assertions:
            try:
                check = self._check(assertion, variables, options)
            except OBSTACLES as why:
                self._omit(assertion.label, why)
                tags[WEAKER] = None
                continue
            checks[to_json(check)] = check
            if metric := assertion.settings.get("metric"):
                tags[as_text(metric)] = None
        # A budget is no stand-in for the assertions that were lost: any output keeps to it.
        idle = {"severity", *(BUDGETS if WEAKER in tags else ())}
        if all(idle & {*check, *check.get("not", ())} for check in checks.values()):
            lost = "none of its assertions became a check that can fail"
            had = (lost + " on an output" * bool(checks)) if assertions else "it has no assertion"
            self._omit("not imported", f"{had}, so it would always pass")
            return None
        optional = {key: item for key, item in (("description", description), ("tags", list(tags))) if item}
        return optional | {"input": variables, "checks": list(checks.values())}

    def _check(
        self, assertion: _Assertion, variables: dict[str, Json], options: dict[str, Json]
    ) -> dict[str, Json]:
        settings = assertion.settings
        if assertion.obstacle:
            raise Unconvertible(assertion.obstacle)
        if not isinstance(kind := settings.get("type"), str):
            raise Unconvertible("it has no type")
        if (base := _base(settings)) not in SCORED:
            converter_for(kind)
        transform = options.get("transform") or options.get("postprocess")
        steps = [as_text(step).strip().rstrip(";") for step in (transform, settings.get("transform")) if step]
        if other := next((step for step in steps if step != "output.trim()"), None):
            raise Unconvertible(f"it sees the output after the transform {brief(other, 50)}, which is code")
        holder = "threshold" if base in BUDGETS else "value"
        value = self._sources.follow_all(settings.get(holder))
        if isinstance(value, list):
            value = [self._value(item, variables) for item in value]
        elif not (base in SCRIPTS and is_file(value)):
            value = self._value(value, variables)
        if base in SCRIPTS:
            check, own = (
                script_check(kind, value, settings, bool(steps), self._sources),
                ["threshold", "config"],
            )
        elif base in SCORED:
            graded = self._graders.check(kind, value, self._sources.follow_all(settings), options)
            check, own = signed(kind, graded), ["threshold", "provider"]
        else:
            check, own = to_check(kind, value, bool(steps)), [holder]
        for key in settings:
            if key not in (*_ASSERTION_KEYS, *own):
                self._omit(f"{key} of {assertion.label}", "the check has no such setting")
        return dict(check) | ({"severity": "minor"} if assertion.minor else {})

    def _value(self, value: Json, variables: dict[str, Json]) -> Json:
        if not isinstance(value, str):
            return value
        if value.startswith("package:"):
            raise Unconvertible("its value comes from code, which an import does not run")
        return self._sources.value(value) if is_file(value) else fill(value, variables)
