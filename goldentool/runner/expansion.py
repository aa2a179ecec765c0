"""From selected fixtures to the runs that a batch will make."""

from collections import Counter
from collections.abc import Iterator

from msgspec import UNSET

from goldentool.audit.validation import require_runnable
from goldentool.core import parallel
from goldentool.core.errors import GoldenError
from goldentool.core.fixture import FixtureFile
from goldentool.core.outcome import Outcome, Trace
from goldentool.runner.jobs import Job, LoadedRuleset
from goldentool.runner.selection import Selection
from goldentool.runner.slot import no_target
from goldentool.store.content import Content
from goldentool.store.project import Project


def load_case(bench: LoadedRuleset, fixture_id: str) -> Job:
    """A fixture's first draw. Raises if its file cannot be used."""
    path = bench.suite.fixture_paths(bench.name)[fixture_id]
    fixture = bench.suite.load(path, FixtureFile)
    require_runnable(bench.ruleset, fixture, path)
    return Job(bench, fixture_id, fixture)


def open_benches(project: Project, groups: list[Selection]) -> list[LoadedRuleset]:
    contents = {id(group.suite): Content(project, group.suite) for group in groups}
    return [LoadedRuleset(contents[id(group.suite)], group.ruleset, group.version) for group in groups]


def load_cases(selected: list[tuple[LoadedRuleset, str]], processes: int = 1) -> list[Job]:
    def load(share: int) -> Iterator[tuple[int, FixtureFile]]:
        return ((at, load_case(*selected[at]).fixture) for at in range(share, len(selected), processes))

    fixtures = dict(parallel.spread(load, processes, tuple[int, FixtureFile]))
    return [Job(bench, name, fixtures[at]) for at, (bench, name) in enumerate(selected)]


def drift_warnings(cases: list[Job]) -> list[str]:
    return [
        f"{case.label} drifted from the {line}"
        for case in cases
        for line in case.bench.schemas.drift(case.fixture)
    ]


def draws_of(firsts: list[Job], repeat: int | None) -> list[Job]:
    """A ruleset with no target does not hold the others up: each of its runs is an error."""
    if firsts and all(case.bench.ruleset.target is None for case in firsts):
        raise GoldenError(no_target(firsts[0].bench.name))
    return [case._replace(draw=n) for case in firsts for n in range(repeat or case.bench.ruleset.repeat)]


def from_outputs(
    path: str, benches: list[LoadedRuleset], firsts: list[Job], warnings: list[str]
) -> list[Job]:
    from goldentool.importers.reading import read_traces

    selected = {case.label: case for case in firsts}
    draws: Counter[str] = Counter()
    cases, unknown = [], []
    for trace in read_traces(path):
        if trace.id is None:
            raise GoldenError(f"{path}:{trace.line}: this run has no id, and runs match fixtures by id")
        known = [f"{b.name}/{trace.id}" for b in benches if trace.id in b.suite.fixture_paths(b.name)]
        ruleset, _, rest = trace.id.partition("/")
        known = known or [
            trace.id for b in benches if b.name == ruleset and rest in b.suite.fixture_paths(ruleset)
        ]
        labels = [label for label in known if label in selected]
        if len(labels) > 1:
            raise GoldenError(
                f"{path}:{trace.line}: {trace.id!r} is both {' and '.join(labels)}; select one ruleset"
            )
        if labels:
            case = selected[labels[0]]
            cases.append(Job(case.bench, case.fixture_id, case.fixture, draws[labels[0]], trace))
            draws[labels[0]] += 1
        elif not known:
            unknown.append(trace.id)
    if unknown := list(dict.fromkeys(unknown)):
        more = f", and {len(unknown) - 50} more" if len(unknown) > 50 else ""
        warnings.append(f"{path} has ids that match no fixture: {', '.join(unknown[:50])}{more}")
    missing = Trace(0, None, UNSET, Outcome(error=f"{path} has no output for this fixture"))
    return cases + [case._replace(given=missing) for label, case in selected.items() if label not in draws]
