"""A suite in a subfolder shows and pins only its own files, so no script above it may decide a verdict."""

import posixpath
from functools import cache

from goldentool.compare.verdict_files import VerdictFiles, command_of
from goldentool.core.checks import CheckEntry
from goldentool.core.errors import NoVerdict
from goldentool.store.project import Project
from goldentool.store.python_sources import source_at
from goldentool.store.suite import Suite


class OutsideScripts:
    def __init__(self, project: Project, suite: Suite, ruleset: str) -> None:
        self._project, self._files = project, VerdictFiles(suite, ruleset)
        self._tracked = cache(self._in_git)

    def refuse(self, checks: list[CheckEntry]) -> None:
        for argv in filter(None, (command_of(entry.check) for entry in checks)):
            if paths := self._tracked(tuple(argv)):
                raise NoVerdict(
                    f"the effect's script {paths[0]} is outside this suite, where no diff would show it "
                    f"and no request could pin it; keep it in {self._project.prefix}"
                )

    def _in_git(self, argv: tuple[str, ...]) -> list[str]:
        top, above = self._project.within("").work_tree(), self._files.scripts_above(list(argv))
        paths = (posixpath.normpath(self._project.prefix + path) for path in above)
        return sorted(path for path in paths if source_at(top, path) is not None and top.snapshot.files(path))
