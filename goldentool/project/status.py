"""The state of a project at a glance."""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from goldentool.audit.commits import check_work_tree
from goldentool.audit.hook_presence import hooks_are_installed
from goldentool.audit.notice import Notice
from goldentool.audit.pushes import unpushed_notice
from goldentool.audit.tags.states import Versions
from goldentool.audit.text import notices_text
from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.core.layout import VersionNumber
from goldentool.core.plain import Paint, count, table
from goldentool.core.report import Summary
from goldentool.runner.text import summary_text
from goldentool.store.project import Project
from goldentool.store.results import Results
from goldentool.store.subfolders import require_own_suite


class RulesetStatus(Struct, frozen=True, omit_defaults=True):
    name: str
    version: int
    state: str
    fixtures: int
    target: str
    patch: int = 0

    @property
    def number(self) -> VersionNumber:
        return VersionNumber(self.version, self.patch)


class ProjectStatus(NamedTuple):
    rulesets: list[RulesetStatus]
    last_batch: Summary | None
    notices: list[Notice]


def project_status(project: Project) -> ProjectStatus:
    suite, rulesets = project.work_tree(), []
    require_own_suite(project, suite)
    suite.require_config()
    for name in suite.snapshot.folders(layout.RULESETS):
        with suppress(GoldenError):  # The guard reports a bad file.
            ruleset, state = suite.ruleset(name), "working"
            if suite.request(name, ruleset.number):
                state = Versions.here(project, name).one(ruleset.number).state
            target = f"{ruleset.target.kind.technique} target" if ruleset.target else "no target"
            fixtures = len(suite.fixtures_by_name(name))
            rulesets.append(RulesetStatus(name, ruleset.version, state, fixtures, target, ruleset.patch))
    notices = check_work_tree(project) + unpushed_notice(project)
    if not hooks_are_installed(project):
        notices.append(Notice("warning", "the git hooks are not installed in this clone", "goldentool init"))
    results = Results(project)
    batch = next(iter(results.batches()), None)
    if batch and results.is_running(batch):
        notices.append(Notice("note", "the last batch is still running"))
    elif batch and not batch.finished:
        notices.append(
            Notice("warning", "the last batch was cut short, so it lacks results", "goldentool run")
        )
    last = Summary.of(Counter(results.status_counts(batch.id))) if batch else None
    return ProjectStatus(rulesets, last, notices)


def status_text(status: ProjectStatus, paint: Paint) -> str:
    rows: list[tuple[str, ...]] = [
        (r.name, f"v{r.number} {r.state}", count(r.fixtures, "fixture"), r.target) for r in status.rulesets
    ]
    blocks = [table(rows) or "There are no rulesets yet; make one with: goldentool new RULESET"]
    if status.last_batch:
        blocks.append(f"Last batch: {summary_text(status.last_batch)}.")
    blocks.append(notices_text(status.notices, paint) or "Every change has its rationale.")
    return "\n\n".join(blocks)
