"""The second step: from selected fixtures to the jobs of a batch."""

from itertools import count
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from goldentool.audit.validation import require_runnable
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


def drift_warnings(job: Job) -> list[str]:
    return [f"{job.label} drifted from the {line}" for line in job.ruleset.schemas.drift(job.fixture)]


class Planned(NamedTuple):
    """One run of a fixture. `given` is its outcome, if that was made elsewhere."""

    position: int
    given: Trace | None = None


def draws_of(rulesets: list[LoadedRuleset], repeat: int | None) -> list[list[Planned]]:
    """`rulesets` has each fixture's. One with no target does not hold the others up: its runs are errors."""
    if rulesets and all(ruleset.file.target is None for ruleset in rulesets):
        raise no_target(rulesets[0].name)
    positions = count()
    return [[Planned(next(positions)) for _ in range(repeat or ruleset.file.repeat)] for ruleset in rulesets]


def draws_in(
    file: RunFile, rulesets: list[LoadedRuleset], labels: list[str], warnings: list[str]
) -> list[list[Planned]]:
    """For each of these fixtures. They are in the file's order, and then come those that it lacks."""
    path, positions, unknown = file.path, count(), []
    draws: dict[str, list[Planned]] = {label: [] for label in labels}
    ids = [(ruleset.name, ruleset.suite.fixture_paths(ruleset.name)) for ruleset in rulesets]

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
        selected = list(filter(draws.__contains__, known))
        if len(selected) > 1:
            both = " and ".join(selected)
            raise GoldenError(f"{path}:{trace.line}: {trace.id!r} is both {both}; select one ruleset")
        if selected:
            draws[selected[0]].append(Planned(next(positions), trace))
        elif trace.id and not known:
            unknown.append(trace.id)
    if unknown := list(dict.fromkeys(unknown)):
        more = f", and {len(unknown) - 50} more" if len(unknown) > 50 else ""
        warnings.append(f"{path} has ids that match no fixture: {', '.join(unknown[:50])}{more}")
    missing = Trace(0, None, UNSET, Outcome(error=f"{path} has no output for this fixture"))
    return [own or [Planned(next(positions), missing)] for own in draws.values()]


def jobs_of(first: Job, draws: list[Planned], file: RunFile | None = None) -> dict[int, Job]:
    """By their positions. `file` is where the outcomes that are given come from."""
    jobs = {}
    for number, (position, given) in enumerate(draws):
        if file and given and given.input is not UNSET and not _is_its_input(given, first.fixture):
            error = f"{file.path}:{given.line}: its input is not the fixture's, so it answers something else"
            given = replace(given, outcome=Outcome(error=error))
        jobs[position] = Job(*first[:3], number, given, first.misread) if number or given else first
    return jobs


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
