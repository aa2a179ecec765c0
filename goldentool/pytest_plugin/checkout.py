"""One repository as a pytest process sees it."""

import os
from pathlib import Path

from goldentool.core import layout
from goldentool.core.errors import BadFile, GoldenError
from goldentool.runner.expansion import load_job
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
        self.rulesets: dict[str, LoadedRuleset] = {}

    def job(self, parts: tuple[str, ...]) -> Job:
        """The first draw of the fixture whose path below golden/ has these parts."""
        path = "/".join((layout.ROOT, *parts))
        role = layout.classify(path)
        if not (role and role.subject):
            raise BadFile(path, layout.stray_cause(path))
        folder, name, _ = role.subject
        if folder not in self.rulesets:
            self.rulesets[folder] = LoadedRuleset(self._content, folder)
        if name not in self.suite.fixture_paths(folder):
            raise BadFile(path, "`goldentool run` does not see this file; is it behind a symbolic link?")
        return load_job(self.rulesets[folder], name)
