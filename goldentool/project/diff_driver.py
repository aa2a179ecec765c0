"""Making `git diff` show fixtures by structure. It is one clone's choice, so nothing tracked changes."""

import os
import shlex
import sys
from pathlib import Path

from goldentool.core import layout
from goldentool.project.lines import with_lines
from goldentool.store.project import Project

_SETTING = "diff.goldentool.command"
_FILES = ("fixtures/**/*.yaml", "fixtures/**/*.yml", "recordings/**/*.yaml", "ruleset.yaml")


def has_diff_driver(project: Project) -> bool:
    return project.repo.maybe("config", _SETTING) is not None


def install_diff_driver(project: Project) -> None:
    # -P, or a folder named goldentool in the branch would be imported.
    command = [sys.executable, "-P", "-m", "goldentool", "diff", "--git-driver", "--"]
    project.repo.git.config(_SETTING, shlex.join(command), local=True)
    file = Path(project.common_dir, "info", "attributes")
    folder = "".join(
        mark if mark.isalnum() or mark in "/-_." else "?" * len(os.fsencode(mark)) for mark in project.prefix
    )
    lines = [f"{folder}{layout.RULESETS}/*/{pattern} diff=goldentool" for pattern in _FILES]
    if new := with_lines(file.read_bytes() if file.exists() else None, lines):
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(new)


def remove_diff_driver(project: Project) -> None:
    """An attribute that names no driver does nothing, so it can stay."""
    project.repo.attempt("config", "--local", "--unset", _SETTING)
