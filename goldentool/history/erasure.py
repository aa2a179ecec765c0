"""Purging raw content, and erasing a run with all that derives from it."""

import os
import shutil
import time
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from goldentool.audit.editor import editing
from goldentool.core import clock, layout
from goldentool.core.audit import Erasure
from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.core.plain import some_of
from goldentool.git.vault import Vault, runs_of
from goldentool.store import transaction
from goldentool.store.content import recorded_erasures
from goldentool.store.project import Project
from goldentool.store.results import Results
from goldentool.store.runs import Runs
from goldentool.store.yaml.writing import dump


class Scope(NamedTuple):
    """`inline` are the fixtures whose input and expectation are tracked, and so cannot be erased."""

    run: str
    fixtures: list[str]
    inline: list[str]
    derives_from: list[str]

    @classmethod
    def joined(cls, scopes: list["Scope"]) -> "Scope":
        """Many as one, to be told of."""
        runs, *lists = zip(*scopes, strict=True)
        return cls(some_of(list(runs), 5), *(list(dict.fromkeys(chain(*column))) for column in lists))


class Destroyed(NamedTuple):
    runs: int
    vault_refs: int


def purge(project: Project, ids: list[str], older_than_days: float | None) -> int:
    """Results stay, and so does all that fixtures hold. With no ids and no age, every run is purged."""
    runs, results = Runs(project), Results(project)
    if unknown := [run for run in ids if not results.run(run)]:
        raise GoldenError(f"this clone has no run {unknown[0]}")
    ids = ids or runs.ids()
    if older_than_days:
        horizon = clock.compact(max(0, int(time.time() - older_than_days * 86_400)))
        ids = [run for run in ids if run < horizon]
    return runs.remove(ids)


def scopes_of(project: Project, runs: list[str]) -> list[Scope]:
    suite, results = project.work_tree(hide_ignored=False), Results(project)
    suite.require_config()
    scopes = {run: Scope(run, [], [], []) for run in runs}
    for ruleset in suite.snapshot.folders(layout.RULESETS):
        # A bad file must not stand in the way of an erasure.
        with suppress(GoldenError):
            for subject in (Subject(ruleset, name) for name in suite.fixture_paths(ruleset)):
                with suppress(GoldenError):
                    fixture = suite.fixture(subject)
                    for run in scopes.keys() & fixture.lineage:
                        scopes[run].fixtures.append(subject.label)
                        scopes[run].inline.extend([] if fixture.sealed else [subject.label])
    known = {r for ref in Vault(project.state).refs for r in runs_of(ref)} | recorded_erasures(project)
    known.update(Runs(project).ids())
    for run, scope in scopes.items():
        if row := results.run(run):
            scope.derives_from.extend(
                earlier for earlier in row.derives_from.split() if earlier not in scopes
            )
        elif not (scope.fixtures or run in known):
            advice = "try `goldentool vault pull`, then `goldentool runs find`"
            raise GoldenError(f"this clone knows no run {run}; {advice}")
    return list(scopes.values())


def erase(project: Project, scopes: list[Scope], rationale: str) -> Destroyed:
    """The records come first: from then on every read refuses the content, even if this is cut short."""
    with editing(project, rationale) as editor:
        recorded = recorded_erasures(project)
        for scope in scopes:
            if scope.run not in recorded:
                record = Erasure(scope.run, editor.rationale, editor.author, clock.now(), scope.fixtures)
                editor.write(f"{layout.ERASURES}/{scope.run}.yaml", dump(record.plain()))
    return destroy(project, {scope.run for scope in scopes})


def destroy(project: Project, erased: set[str]) -> Destroyed:
    with transaction.locked(project.state):
        refs = Vault(project.state).erase(erased)
        runs = Runs(project)
        # The raw content is read, and not the results: a killed batch leaves runs that the results lack.
        others = (run for run in runs.ids() if run not in erased)
        derived = [r for r in others if not (raw := runs.load(r)) or erased & set(raw.derives_from)]
        removed = runs.remove([*erased.intersection(runs.ids()), *derived])
        with suppress(FileNotFoundError):
            shutil.rmtree(os.path.join(project.state, "scratch"))
    return Destroyed(removed, refs)
