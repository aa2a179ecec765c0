"""Damaging the approved runs of a selection, and finding what becomes of each."""

import re
from bisect import bisect
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from msgspec import UNSET

from goldentool.compare.tools import as_compared, settings_for
from goldentool.core import digest, parallel
from goldentool.core.errors import GoldenError
from goldentool.core.paths import format_path
from goldentool.core.plain import clipped
from goldentool.core.values import Json
from goldentool.git.snapshot import WorkTree
from goldentool.learning.strength.damage import damages
from goldentool.learning.strength.examiner import Examiner, approved_run
from goldentool.learning.strength.scores import Fate, LeftOut, Strength
from goldentool.learning.strength.tightening import Tightener
from goldentool.recording.mode import Mode
from goldentool.runner.expansion import load_job, load_rulesets
from goldentool.runner.jobs import Job, LoadedRuleset
from goldentool.runner.selection import Selection, parse_selector
from goldentool.runner.slot import BatchResources, JobSlot
from goldentool.store.project import Project
from goldentool.store.suite import Suite

_MOST_OTHERS = 8
_SEALED = "(sealed)"


class Measure(NamedTuple):
    """Only with `advises` does a survivor get its rule and its tightening."""

    seed: int = 0
    runs_code: bool = True
    advises: bool = True


class _Neighbours:
    """A ruleset's fixtures in a ring. Whose answer one gets depends little on which others there are."""

    def __init__(self, ruleset: LoadedRuleset, seed: int) -> None:
        self._ruleset, self._seed = ruleset, seed
        self._ring = sorted((self._place(name), name) for name in ruleset.suite.fixture_paths(ruleset.name))
        self._jobs: dict[str, Job] = {}

    def _place(self, name: str) -> str:
        return digest.of_value([self._seed, name])

    def job(self, name: str) -> Job:
        if name not in self._jobs:
            self._jobs[name] = load_job(self._ruleset, name)
        return self._jobs[name]

    def answers_beside(self, name: str) -> dict[str, Json]:
        """A sealed answer is never lent."""
        start, size = bisect(self._ring, (self._place(name), name)), len(self._ring)
        answers = {}
        for at in range(start, start + min(size - 1, _MOST_OTHERS)):
            with suppress(GoldenError):  # A bad file is an error only where it is selected.
                job = self.job(self._ring[at % size][1])
                if job.fixture.expected.output is not UNSET:
                    answers[job.label] = job.fixture.expected.output
        return answers


def _doubt(error: str) -> str:
    """Without the advice to record, which cannot be done for a made-up run."""
    return clipped(re.sub(r"(?<=recording)[ ;].*", "", error.partition("\n")[0]), 300)


def _fates(job: Job, others: dict[str, Json], examiner: Examiner, measure: Measure) -> list[Fate] | LeftOut:
    content, is_sealed = job.ruleset.content, job.fixture.sealed
    if content.erased_run(job.fixture):
        return LeftOut(job.label, "its content was erased")
    if job.fixture.known_failure:
        return LeftOut(job.label, "it is a known failure")
    job = job._replace(fixture=content.unsealed(job.subject, job.fixture))
    ruleset, approved = job.ruleset.file, approved_run(job.fixture)
    made = damages(approved, others, settings_for(ruleset, job.fixture), f"{measure.seed} {job.label} ")
    # Another approved list of calls is no damage.
    alternatives = [as_compared(way) for way in job.fixture.expected.or_tools]
    made = [
        damage for damage in made if not damage.tool or as_compared(damage.outcome.tools) not in alternatives
    ]
    if not made:
        return LeftOut(job.label, "it has no approved output or call to damage")
    examination = examiner.under(job, ruleset, job.fixture)
    if failed := examination.of(approved).failed:
        why = _SEALED if is_sealed else f"{failed.requirement}: {failed.message}"
        return LeftOut(job.label, f"its approved run fails, so all damage would too: {why}", True)
    tightener, fates = Tightener(job, examiner), []
    for number, damage in enumerate(made):
        failed, doubts = examination.of(damage.outcome)
        place, path = "tools" if damage.tool else "output", format_path(damage.location)
        fate = Fate(job.label, damage.kind, place, path, damage.change, "caught" if failed else "survived")
        if is_sealed:
            fate = fate._replace(path=_SEALED, change=f"damage {number + 1}")
        if doubts and not failed:
            doubts = (f"a rule or check of {job.label} {_SEALED}",) if is_sealed else doubts
            fate = fate._replace(status="undecided", doubts=tuple(dict.fromkeys(map(_doubt, doubts))))
        elif not failed and measure.advises:
            tightening = None if is_sealed else tightener.tightening(damage)
            fate = fate._replace(rule=tightener.culprit(damage), tightening=tightening)
        fates.append(fate)
    return fates


def measure_strength(project: Project, groups: list[Selection], measure: Measure) -> Strength:
    """It calls no target and no provider, and stores nothing."""
    if not groups:
        return Strength([], [], measure.seed)
    rulesets = load_rulesets(project, groups)
    rings = [_Neighbours(ruleset, measure.seed) for ruleset in rulesets]
    jobs = [(ring, ring.job(name)) for ring, group in zip(rings, groups, strict=True) for name in group.ids]
    resources = BatchResources(project, rulesets[0].config, Mode.REPLAY, 0)
    slot = JobSlot(resources)
    examiner = Examiner(slot, measure.runs_code)

    def work(span: range) -> Iterator[list[Fate] | LeftOut]:
        for ring, job in (jobs[at] for at in span):
            try:
                yield _fates(job, ring.answers_beside(job.subject.name), examiner, measure)
            except GoldenError as error:
                yield LeftOut(job.label, str(error), True)

    may_fork = all(isinstance(group.suite.snapshot, WorkTree) for group in groups)
    processes = parallel.worth_it(len(jobs), None) if may_fork else 1
    with closing(resources), closing(slot):
        found = parallel.spread(work, len(jobs), processes, resources.close)
    fates = [fate for own in found if isinstance(own, list) for fate in own]
    return Strength(fates, [own for own in found if isinstance(own, LeftOut)], measure.seed)


def counterparts(project: Project, base: Suite, texts: list[str], groups: list[Selection]) -> list[Selection]:
    """What the same selectors cover of the same rulesets at the base, which may be nothing."""
    selectors = [parse_selector(project, text) for text in texts]
    found = []
    for name in filter(base.has_ruleset, (group.ruleset for group in groups)):
        subjects = Selection(base, name, list(base.fixture_paths(name))).subjects
        ids = [s.name for s in subjects if not selectors or any(selector.covers(s) for selector in selectors)]
        found.append(Selection(base, name, ids))
    return found
