"""One repository as a pytest process sees it."""

import os
from pathlib import Path

from goldentool.core import layout
from goldentool.core.errors import BadFile, GoldenError
from goldentool.runner.expansion import load_case
from goldentool.runner.jobs import Job, LoadedRuleset
from goldentool.store.content import Content
from goldentool.store.project import Project


class Checkout:
    def __init__(self, root: Path) -> None:
        self.project = Project.open(str(root))
        if not os.path.samefile(root, self.project.root):
            raise GoldenError(
                f"{root / layout.ROOT} is not at the root of its git repository, {self.project.root}"
            )
        self.suite = self.project.work_tree(hide_ignored=False)
        self.config = self.suite.config
        self._content = Content(self.project, self.suite)
        self.benches: dict[str, LoadedRuleset] = {}

    def case(self, parts: tuple[str, ...]) -> Job:
        """The first draw of the fixture whose path below golden/ has these parts."""
        path = "/".join((layout.ROOT, *parts))
        role = layout.classify(path)
        if not (role and role.subject):
            raise BadFile(path, layout.stray_cause(path))
        ruleset, name, _ = role.subject
        if ruleset not in self.benches:
            self.benches[ruleset] = LoadedRuleset(self._content, ruleset)
        if name not in self.suite.fixture_paths(ruleset):
            raise BadFile(path, "`goldentool run` does not see this file; is it behind a symbolic link?")
        return load_case(self.benches[ruleset], name)
