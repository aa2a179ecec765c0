"""Judging a made-up outcome by the usual steps, with what must not be applied to it set aside."""

from copy import copy
from typing import NamedTuple, TypeVar

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.compare.budget import Budget
from goldentool.compare.check import Layer, check_of
from goldentool.compare.checks.effect import Effect
from goldentool.compare.checks.python import PythonCheck
from goldentool.compare.evidence import World
from goldentool.compare.rule import Difference, ModelRule, Pair
from goldentool.core.checks import CheckEntry
from goldentool.core.errors import GoldenError, NoVerdict
from goldentool.core.findings import Finding
from goldentool.core.fixture import Defaults, FixtureFile
from goldentool.core.outcome import Outcome, Trace
from goldentool.core.plugins import Plugin
from goldentool.core.registry import Technique
from goldentool.core.rules import PathRules, RuleList
from goldentool.core.ruleset import RulesetFile
from goldentool.runner.evaluation import evaluate
from goldentool.runner.execution import execute
from goldentool.runner.jobs import Job, JobContent, LoadedRuleset
from goldentool.runner.slot import JobSlot

R = TypeVar("R", bound=PathRules)
D = TypeVar("D", bound=Defaults)


class Examined(NamedTuple):
    """`doubts` name what could not be applied. They matter only where nothing `failed`."""

    failed: Finding | None
    doubts: tuple[str, ...]


class _Unapplied(ModelRule, frozen=True):
    """In place of a rule. As a model's rule, it is asked only where values differ and nothing else failed."""

    technique = "unapplied"
    applies_to = None  # type: ignore[assignment]
    cost = 3

    why: str

    def ask(self, pair: Pair, path: str, world: World) -> Difference | None:
        raise NoVerdict(self.why)


def _bears_on(entry: CheckEntry, approved: Outcome, outcome: Outcome) -> bool:
    """Other words leave the world as it was, unless an effect looks it up by them."""
    if not isinstance(entry.check, Effect) or outcome.tools != approved.tools:
        return True
    return any(not path.startswith(("$.input", "$.tools")) for path in entry.check.params.values())


class Examiner:
    """Without `runs_code` it runs no Python check, plug-in or model."""

    def __init__(self, slot: JobSlot, runs_code: bool) -> None:
        self._slot, self._runs_code = slot, runs_code
        self._rulesets: list[tuple[RulesetFile, LoadedRuleset]] = []

    def _obstacle(self, technique: Technique) -> str | None:
        layer = getattr(technique, "layer", None)
        if layer is Layer.EFFECTS:
            return "a made-up run has no effect to observe"
        if not self._runs_code and (
            isinstance(technique, Plugin | PythonCheck | ModelRule) or layer is Layer.MODELS
        ):
            return "--no-code leaves it out"
        try:
            if isinstance(technique, Plugin):
                technique.loaded()
        except NoVerdict as error:
            return str(error)
        return None

    def _rule_list(self, written: RuleList) -> RuleList:
        if not any(map(self._obstacle, written.rules)):
            return written
        usable = copy(written)
        usable.rules = tuple(
            _Unapplied(f"the rule {rule.technique}: {why}") if (why := self._obstacle(rule)) else rule
            for rule in written.rules
        )
        return usable

    def _path_rules(self, rules: R) -> R:
        return replace(rules, compare={path: self._rule_list(own) for path, own in rules.compare.items()})

    def _usable(self, file: D, checks: list[CheckEntry]) -> D:
        tools = file.compare_tools and self._path_rules(file.compare_tools)
        return replace(self._path_rules(file), compare_tools=tools, checks=checks)

    def _loaded(self, ruleset: LoadedRuleset, file: RulesetFile) -> LoadedRuleset:
        """Kept, since each has a process of its own for Python checks."""
        for known, loaded in self._rulesets:
            if loaded.schemas is ruleset.schemas and (known is file or known == file):
                return loaded
        loaded = copy(ruleset)
        loaded.file = self._usable(file, [])
        self._rulesets.append((file, loaded))
        return loaded

    def under(self, job: Job, ruleset: RulesetFile, fixture: FixtureFile) -> "Examination":
        """The job's approved run, under these rules."""
        checks, aside = [], []
        for entry in ruleset.checks_for(fixture):
            # No damage to an output changes what its run spent.
            if entry.severity == "minor" or isinstance(entry.check, Budget):
                continue
            if why := self._obstacle(entry.check):
                aside.append((entry, f"the check {entry.requirement}: {why}"))
            elif not (_is_calls_alone(fixture) and check_of(entry).needs_output):
                checks.append(entry)
        usable = Job(
            self._loaded(job.ruleset, ruleset), job.fixture_id, self._usable(fixture, checks), misread=()
        )
        return Examination(usable, aside, self._slot)


def _is_calls_alone(fixture: FixtureFile) -> bool:
    return fixture.expected.output is UNSET and not fixture.expected.failure


def approved_run(fixture: FixtureFile) -> Outcome:
    expect = fixture.expected
    return Outcome(expect.output, expect.failure, tools=expect.tools or [], reply=expect.reply)


class Examination:
    def __init__(self, job: Job, aside: list[tuple[CheckEntry, str]], slot: JobSlot) -> None:
        self._job, self._aside, self._slot = job, aside, slot
        self._approved = approved_run(job.fixture)
        self._content = JobContent(job, slot.resources.redactor)

    def of(self, outcome: Outcome) -> Examined:
        # A run must end with something, even where the fixture approves only its calls.
        is_blank = _is_calls_alone(self._job.fixture)
        given = Trace(0, None, outcome=replace(outcome, output=None) if is_blank else outcome)
        self._content.job = self._job._replace(given=given)
        execution = execute(self._content, self._slot)
        if execution.error:
            raise GoldenError(str(execution.error))
        findings, error, *_ = evaluate(self._content, execution, self._slot)
        failed = (f for f in findings if f.fails and not (is_blank and f.place == "output"))
        doubts = [why for entry, why in self._aside if _bears_on(entry, self._approved, outcome)]
        return Examined(next(failed, None), (*doubts, *filter(None, [error])))
