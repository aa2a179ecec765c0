"""The second step: from selected fixtures to the jobs of a batch."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import UNSET

from goldentool.audit.validation import require_runnable
from goldentool.core import parallel
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome, Trace
from goldentool.importers.reading import read_traces
from goldentool.runner.execution import no_target
from goldentool.runner.jobs import Job, LoadedRuleset
from goldentool.runner.selection import Selection
from goldentool.store.content import Content
from goldentool.store.project import Project


class OutputsFile(NamedTuple):
    """Runs to judge in place of calling the target. Without a `format`, the content tells."""

    path: str
    format: str | None = None


def load_job(ruleset: LoadedRuleset, fixture_id: str) -> Job:
    """A fixture's first draw. Raises if its file cannot be used."""
    path = ruleset.suite.fixture_paths(ruleset.name)[fixture_id]
    fixture = ruleset.suite.load(path, FixtureFile)
    require_runnable(ruleset.file, fixture, path)
    return Job(ruleset, fixture_id, fixture)


def load_rulesets(project: Project, groups: list[Selection]) -> list[LoadedRuleset]:
    contents = {id(group.suite): Content(project, group.suite) for group in groups}
    return [LoadedRuleset(contents[id(group.suite)], group.ruleset, group.version) for group in groups]


def load_jobs(selected: list[tuple[LoadedRuleset, str]], processes: int = 1) -> list[Job]:
    def load(span: range) -> Iterator[FixtureFile]:
        return (load_job(*selected[at]).fixture for at in span)

    fixtures = parallel.spread(load, len(selected), processes)
    return [Job(*named, fixture) for named, fixture in zip(selected, fixtures, strict=True)]


def drift_warnings(jobs: list[Job]) -> list[str]:
    drifts = ((job.label, job.ruleset.schemas.drift(job.fixture)) for job in jobs)
    return [f"{label} drifted from the {line}" for label, lines in drifts for line in lines]


def draws_of(firsts: list[Job], repeat: int | None) -> list[Job]:
    """A ruleset with no target does not hold the others up: each of its runs is an error."""
    if firsts and all(job.ruleset.file.target is None for job in firsts):
        raise no_target(firsts[0].ruleset.name)
    return [job._replace(draw=n) for job in firsts for n in range(repeat or job.ruleset.file.repeat)]


def from_outputs(
    file: OutputsFile, rulesets: list[LoadedRuleset], firsts: list[Job], warnings: list[str]
) -> list[Job]:
    path, format = file
    selected = {job.label: job for job in firsts}
    ids = [(ruleset.name, ruleset.suite.fixture_paths(ruleset.name)) for ruleset in rulesets]
    draws: Counter[str] = Counter()
    jobs, unknown = [], []
    for trace in read_traces(path, format):
        if trace.id is None:
            raise GoldenError(f"{path}:{trace.line}: this run has no id, and runs match fixtures by id")
        known = [f"{name}/{trace.id}" for name, own in ids if trace.id in own]
        prefix, _, rest = trace.id.partition("/")
        known = known or [trace.id for name, own in ids if name == prefix and rest in own]
        labels = [label for label in known if label in selected]
        if len(labels) > 1:
            both = " and ".join(labels)
            raise GoldenError(f"{path}:{trace.line}: {trace.id!r} is both {both}; select one ruleset")
        if labels:
            job = selected[labels[0]]
            jobs.append(Job(job.ruleset, job.fixture_id, job.fixture, draws[labels[0]], trace))
            draws[labels[0]] += 1
        elif not known:
            unknown.append(trace.id)
    if unknown := list(dict.fromkeys(unknown)):
        more = f", and {len(unknown) - 50} more" if len(unknown) > 50 else ""
        warnings.append(f"{path} has ids that match no fixture: {', '.join(unknown[:50])}{more}")
    missing = Trace(0, None, UNSET, Outcome(error=f"{path} has no output for this fixture"))
    return jobs + [job._replace(given=missing) for label, job in selected.items() if label not in draws]
