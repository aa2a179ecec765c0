"""One repository as a pytest process sees it."""

import os
from pathlib import Path

from goldentool.authoring.from_test import ruleset_for
from goldentool.core import layout
from goldentool.core.errors import BadFile, GoldenError
from goldentool.git.snapshot import Overlay
from goldentool.pytest_plugin.naming import Home
from goldentool.runner.expansion import load_job
from goldentool.runner.jobs import Job, LoadedRuleset
from goldentool.store.content import Content
from goldentool.store.project import Project
from goldentool.store.suite import Suite
from goldentool.store.yaml.writing import dump
from goldentool.targets.kinds.pytest import PytestModule


class Checkout:
    def __init__(self, root: Path) -> None:
        self.project = Project.open(str(root))
        if not os.path.samefile(root, self.project.root):
            raise GoldenError(
                f"{root / layout.ROOT} is not at the root of its git repository, {self.project.top}; "
                f"to make it a suite of its own, run in {root}: goldentool init --here"
            )
        self.suite = self.project.work_tree(hide_ignored=False)
        self.config = self.suite.config
        self._content = Content(self.project, self.suite)
        self.rulesets: dict[str, LoadedRuleset] = {}
        self._of_modules: dict[str, LoadedRuleset] = {}

    def ruleset_of(self, home: Home, again: bool = False) -> LoadedRuleset:
        """As it will be, if no test of the module has a golden yet. `again` is for after a change."""
        if again or home.module not in self._of_modules:
            suite, name = self.project.work_tree(hide_ignored=False), home.subject.ruleset
            if not suite.has_ruleset(name):
                planned = {layout.ruleset_file(name): dump(ruleset_for(home.module))}
                suite = Suite(Overlay(suite.snapshot, planned))
            ruleset = LoadedRuleset(Content(self.project, suite), name)
            if ruleset.target != PytestModule(home.module):
                cause = (
                    f"a test needs this name for its goldens, and the target is not `pytest: {home.module}`"
                )
                raise BadFile(layout.ruleset_file(name), cause)
            self._of_modules[home.module] = ruleset
        return self._of_modules[home.module]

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
