"""Listing stored runs."""

import json

from msgspec import UNSET, Struct

from goldentool.core.errors import GoldenError
from goldentool.core.layout import Subject
from goldentool.core.run import RawRun
from goldentool.runner.saving import expire
from goldentool.runner.selection import parse_selector
from goldentool.store.content import Content
from goldentool.store.project import Project
from goldentool.store.results import Results, Row
from goldentool.store.runs import Runs
from goldentool.store.subfolders import require_own_suite


class ListedRun(Struct, frozen=True):
    """`raw` is kept, purged or erased. `why_not` says why it cannot become a fixture, if it cannot."""

    run: str
    time: str
    fixture: str
    draw: int
    status: str
    raw: str
    why_not: str | None
    batch: str = ""
    techniques: list[str] = []


class Catalogue:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.content = Content(project, project.work_tree(hide_ignored=False))
        require_own_suite(project, self.content.suite)
        self.results, self.runs = Results(project), Runs(project)
        expire(project, self.content.suite.config)

    def describe(self, row: Row) -> ListedRun:
        is_erased = self.is_erased(row)
        raw = None if is_erased else self.runs.load(row.id)
        state = "erased" if is_erased else "kept" if raw else "purged"
        failed = sorted({technique for _, technique, _ in json.loads(row.findings)})
        why_not = f"its raw content was {state}" if raw is None else obstacle(raw)
        return ListedRun(row.id, row.time, row.label, row.draw, row.status, state, why_not, row.batch, failed)

    def is_erased(self, row: Row) -> bool:
        return not self.content.erased_runs.isdisjoint([row.id, *row.derives_from.split()])

    def one(self, run: str) -> tuple[ListedRun, RawRun | None]:
        row = self.results.run(run)
        if row is None:
            if run in self.content.erased_runs:
                return ListedRun(run, "", "", 0, "erased", "erased", "its raw content was erased"), None
            raise GoldenError(f"this clone has no run {run}; see: goldentool runs list")
        listed = self.describe(row)
        return listed, self.runs.load(run) if listed.raw == "kept" else None

    def select(self, texts: list[str], limit: int) -> tuple[list[ListedRun], int]:
        """The last `limit` runs, oldest first, and how many there are. A deleted fixture's are among them."""
        selectors = [parse_selector(self._project, text) for text in texts]
        is_one_ruleset = len(selectors) == 1 and not selectors[0].is_glob
        rows = self.results.history(selectors[0].ruleset if is_one_ruleset else None)
        if selectors:
            rows = [r for r in rows if any(s.covers(r.subject) for s in selectors)]
        for selector in selectors if not rows else ():
            names = self.content.suite.fixture_paths(selector.ruleset)
            exists = self.content.suite.has_ruleset(selector.ruleset) and selector.fixture is None
            if not exists and not any(selector.covers(Subject(selector.ruleset, name)) for name in names):
                raise GoldenError(f"{selector.text!r} matches no fixture and no run")
        return [self.describe(row) for row in rows[-limit:]], len(rows)


def obstacle(raw: RawRun) -> str | None:
    """Why a run whose content is kept cannot become a fixture."""
    if raw.error and not raw.has_crashed:
        return "its failure code is not registered" if raw.outcome.failure else "it ended in an error"
    if any(finding.is_unsent for finding in raw.findings):
        return "one of its requests was not sent"
    return "it has no input" if raw.input is UNSET else None
