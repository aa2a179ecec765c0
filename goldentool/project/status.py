"""The state of a project at a glance."""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from goldentool.audit.notice import Notice
from goldentool.audit.pushes import unpushed_notice
from goldentool.audit.rule import Guard
from goldentool.audit.tags.states import Versions
from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.core.report import Summary
from goldentool.project.hooks import hooks_are_installed
from goldentool.store.project import Project
from goldentool.store.results import Results


class RulesetStatus(Struct, frozen=True):
    name: str
    version: int
    state: str
    fixtures: int
    target: str


class ProjectStatus(NamedTuple):
    rulesets: list[RulesetStatus]
    last_batch: Summary | None
    notices: list[Notice]


def project_status(project: Project) -> ProjectStatus:
    suite, rulesets = project.work_tree(), []
    suite.require_config()
    for name in suite.snapshot.folders(layout.RULESETS):
        with suppress(GoldenError):  # The guard reports a bad file.
            ruleset, state = suite.ruleset(name), "working"
            if suite.request(name, ruleset.version):
                state = Versions.here(project, name).one(ruleset.version).state
            target = f"{ruleset.target.kind.technique} target" if ruleset.target else "no target"
            roles = map(layout.classify, suite.snapshot.files(f"{layout.folder(name)}/fixtures"))
            fixtures = sum(role is not None and role.kind is layout.Kind.FIXTURE for role in roles)
            rulesets.append(RulesetStatus(name, ruleset.version, state, fixtures, target))
    notices = Guard(suite).whole_tree() + unpushed_notice(project)
    if not hooks_are_installed(project):
        notices.append(Notice("warning", "the git hooks are not installed in this clone", "goldentool init"))
    results = Results(project)
    last = [Summary.of(Counter(results.status_counts(batch.id))) for batch in results.batches()]
    return ProjectStatus(rulesets, last[0] if last else None, notices)
