"""The second step: from selected fixtures to the jobs of a batch."""

from collections.abc import Iterator, Sequence

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.audit.validation import require_runnable
from goldentool.core import parallel
from goldentool.core.doubts import Doubt
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome, Trace
from goldentool.core.values import Json, json_or_text
from goldentool.importers.naming import id_for
from goldentool.importers.reading import RunFile
from goldentool.runner.endings import no_target
from goldentool.runner.jobs import Job, LoadedRuleset
from goldentool.runner.selection import Selection
from goldentool.store.content import Content
from goldentool.store.project import Project
from goldentool.store.yaml.misreadings import misreadings


def load_job(ruleset: LoadedRuleset, fixture_id: str) -> Job:
    """A fixture's first draw. Raises if its file cannot be used."""
    path = ruleset.suite.fixture_paths(ruleset.name)[fixture_id]
    fixture = ruleset.suite.load(path, FixtureFile)
    require_runnable(ruleset.file, fixture, path)
    misread = tuple(misreadings(ruleset.suite.text(path)))
    return Job(ruleset, fixture_id, fixture, misread=misread)


def load_rulesets(project: Project, groups: list[Selection]) -> list[LoadedRuleset]:
    contents = {id(group.suite): Content(project, group.suite) for group in groups}
    return [LoadedRuleset(contents[id(group.suite)], group.ruleset, group.version) for group in groups]


def load_jobs(
    selected: list[tuple[LoadedRuleset, str]], warnings: list[str], processes: int = 1
) -> list[Job]:
    def load(span: range) -> Iterator[tuple[FixtureFile, Sequence[Doubt] | None, list[str]]]:
        for job in (load_job(*selected[at]) for at in span):
            yield job.fixture, job.misread, drift_warnings(job)

    jobs, loaded = [], parallel.spread(load, len(selected), processes)
    for (ruleset, name), (fixture, misread, drifts) in zip(selected, loaded, strict=True):
        jobs.append(Job(ruleset, name, fixture, 0, None, misread))
        warnings += drifts
    return jobs


def drift_warnings(job: Job) -> list[str]:
    return [f"{job.label} drifted from the {line}" for line in job.ruleset.schemas.drift(job.fixture)]


def draws_of(firsts: list[Job], repeat: int | None) -> list[Job]:
    """A ruleset with no target does not hold the others up: each of its runs is an error."""
    if firsts and all(job.ruleset.file.target is None for job in firsts):
        raise no_target(firsts[0].ruleset.name)
    return [
        job._replace(draw=n) if n else job for job in firsts for n in range(repeat or job.ruleset.file.repeat)
    ]


def from_outputs(
    file: RunFile, rulesets: list[LoadedRuleset], firsts: list[Job], warnings: list[str]
) -> list[Job]:
    path = file.path
    selected = {job.label: job for job in firsts}
    ids = [(ruleset.name, ruleset.suite.fixture_paths(ruleset.name)) for ruleset in rulesets]
    draws: dict[str, int] = {}
    jobs, unknown = [], []

    def owners(id: str) -> list[str]:
        if known := [f"{name}/{id}" for name, own in ids if id in own]:
            return known
        prefix, _, rest = id.partition("/")
        return [id for name, own in ids if name == prefix and rest in own]

    for trace in file.read(warnings):
        known = (owners(trace.id) if trace.id else []) or owners(id_for(trace) or "")
        if trace.id is None and not known:
            cause = (
                "this run has no id, and no fixture was imported from its input; runs match fixtures by id"
            )
            raise GoldenError(f"{path}:{trace.line}: {cause}")
        labels = [label for label in known if label in selected]
        if len(labels) > 1:
            both = " and ".join(labels)
            raise GoldenError(f"{path}:{trace.line}: {trace.id!r} is both {both}; select one ruleset")
        if labels:
            job = selected[labels[0]]
            if trace.input is not UNSET and not _is_its_input(trace, job.fixture):
                error = f"{path}:{trace.line}: its input is not the fixture's, so it answers something else"
                trace = replace(trace, outcome=Outcome(error=error))
            draws[labels[0]] = draw = draws.get(labels[0], -1) + 1
            jobs.append(Job(*job[:3], draw, trace, job.misread))
        elif trace.id and not known:
            unknown.append(trace.id)
    if unknown := list(dict.fromkeys(unknown)):
        more = f", and {len(unknown) - 50} more" if len(unknown) > 50 else ""
        warnings.append(f"{path} has ids that match no fixture: {', '.join(unknown[:50])}{more}")
    missing = Trace(0, None, UNSET, Outcome(error=f"{path} has no output for this fixture"))
    return jobs + [job._replace(given=missing) for label, job in selected.items() if label not in draws]


def _is_its_input(trace: Trace, fixture: FixtureFile) -> bool:
    """A conversation's turns depend on the replies, and the input of a fixture from a run was redacted."""
    given, own = trace.input, fixture.input
    if given == own or given is None or given == "" or fixture.lineage:
        return True
    if trace.has_goal and not (isinstance(given, str) and isinstance(own, str)):
        return True
    return bool(_as_cells(given) == _as_cells(own))


def _as_cells(value: Json) -> Json:
    """A spreadsheet has no types, cannot leave a field out, and has its own line endings."""
    if isinstance(value, str):
        value = json_or_text(value)
    if isinstance(value, dict):
        return {key: cell for key, item in value.items() if (cell := _as_cells(item)) not in ("", None, {})}
    if isinstance(value, list):
        return list(map(_as_cells, value))
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else value
