"""Choosing the hook manager, and the steps that all of them share."""

import os
import shutil
import sys
import sysconfig

from goldentool.audit.editor import Editor, Written
from goldentool.project.hooks.hook_manager import HookManager
from goldentool.project.hooks.husky import Husky
from goldentool.project.hooks.lefthook import Lefthook
from goldentool.project.hooks.pre_commit import PreCommit
from goldentool.store.project import Project


def manager_of(project: Project) -> HookManager:
    return Husky.found_in(project) or Lefthook.found_in(project) or PreCommit(project)


def configure_hooks(editor: Editor) -> None:
    manager_of(editor.project).configure(editor)


def install_hooks(project: Project, written: Written) -> None:
    # An editor's git has no virtual environment on its PATH, so each clone notes where its goldentool is.
    scripts = sysconfig.get_path("scripts")
    program = shutil.which("goldentool", path=scripts) or shutil.which("goldentool") or sys.argv[0]
    project.repo.git.config("goldentool.bin", os.path.dirname(os.path.abspath(program)), local=True)
    manager = manager_of(project)
    if manager.install(written):
        written.notes.append(
            f"The git hooks are installed in this clone, through {manager.name}. "
            "Teammates run `goldentool init` once in theirs."
        )
