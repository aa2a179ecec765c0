"""husky, whose hooks are shell scripts that the team tracks."""

import os
import re
from pathlib import Path

from goldentool.audit.editor import Editor, Written
from goldentool.audit.hook_presence import OUR_HOOK, hook_file, hooks_are_installed, is_huskys
from goldentool.project.hooks.hook_manager import HOOKS, HookManager
from goldentool.store.project import Project

_FOLDER = ".husky"
_PATH = 'PATH="$PATH:$(git config --default /usr/bin goldentool.bin)"'
_CALL = f'GOLDENTOOL_USER_PATH="$PATH" {_PATH} goldentool hook'
_BEFORE_COMMIT = f"{_CALL} pre-commit || exit\n"
_BEFORE_PUSH = f"""\
# git names the refs on stdin, so they are put back there for the lines below.
refs=$(cat)
printf '%s\\n' "$refs" | {_CALL} pre-push "$@" || exit
[ -z "$refs" ] || exec <<END
$refs
END
"""
# husky 8 runs a script again from the line that names husky.sh.
_PREAMBLE = re.compile(rb"(?:#!.*\n)?(?:\s*\. .*husky\.sh.*\n)?")
_END = re.compile(rb"(?m)^(?:exit\b|exec +[^<>\d])|\Z")


class Husky(HookManager):
    name = "husky"

    def __init__(self, project: Project, folder: str) -> None:
        super().__init__(project)
        self._folder = folder

    @classmethod
    def found_in(cls, project: Project) -> "Husky | None":
        active = hook_file(project, "pre-commit").parent
        scripts = os.path.relpath(active.parent if is_huskys(active) else active, project.root)
        if (is_huskys(active) or active.name == _FOLDER) and not scripts.startswith(".."):
            return cls(project, scripts)
        return cls(project, _FOLDER) if Path(project.root, _FOLDER).is_dir() else None

    def configure(self, editor: Editor) -> None:
        for name in HOOKS:
            path = f"{self._folder}/{name}"
            script = editor.suite.snapshot.read(path) or b"#!/bin/sh\n"
            if OUR_HOOK.search(script):
                continue
            script += b"" if script.endswith(b"\n") else b"\n"
            # A commit is judged last, once a formatter has had its way with what is staged.
            place = _PREAMBLE.match(script) if name == "pre-push" else _END.search(script)
            assert place
            at, lines = (place.end(), _BEFORE_PUSH) if name == "pre-push" else (place.start(), _BEFORE_COMMIT)
            editor.write_script(path, script[:at] + lines.encode() + script[at:])

    def install(self, written: Written) -> bool:
        if not self.project.repo.git.setting("core.hooksPath") and (program := self.packaged()):
            self.run(program, "install")
        if hooks_are_installed(self.project):
            return True
        written.warnings.append(
            f"goldentool is in {self._folder}/, but husky is not switched on in this clone; run: npm install"
        )
        return False
