"""Installing the git hooks, beside whatever a repository has already."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from goldentool.audit.editor import Editor, Written
from goldentool.core.errors import BadFile, GoldenError
from goldentool.store.project import Project
from goldentool.store.shipped import shipped
from goldentool.store.yaml.writing import dump

_PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
# An editor's git has no virtual environment on its PATH, so each clone notes where its goldentool is.
_ENTRY = (
    """sh -c 'GOLDENTOOL_USER_PATH="$PATH" PATH="$PATH:$(git config --default /usr/bin goldentool.bin)" """
    """exec goldentool hook pre-commit'"""
)
_OUR_HOOK = re.compile(rb"""(?m)^[^#\n]*(?:id: *["']?goldentool(?![\w-])|goldentool hook pre-commit)""")
_HOOK = {
    "id": "goldentool",
    "name": "goldentool",
    "entry": _ENTRY,
    "language": "system",
    "always_run": True,
    "pass_filenames": False,
    "verbose": True,
    "stages": ["pre-commit", "pre-merge-commit"],
}
_LOCAL_REPO = {"repo": "local", "hooks": [_HOOK]}


def configure_pre_commit(editor: Editor) -> None:
    old = editor.suite.snapshot.read(_PRE_COMMIT_CONFIG)
    if old and _OUR_HOOK.search(old):
        return
    try:
        config = (editor.suite.value(_PRE_COMMIT_CONFIG) if old else None) or {}
        if not isinstance(config, dict) or not isinstance(config.get("repos") or [], list):
            raise BadFile(_PRE_COMMIT_CONFIG, "it needs a list under repos")
        config = config | {"repos": [*(config.get("repos") or []), _LOCAL_REPO]}
        editor.write(_PRE_COMMIT_CONFIG, editor.updated(_PRE_COMMIT_CONFIG, config))
    except BadFile as error:
        lines = dump([_LOCAL_REPO]).decode().rstrip()
        raise GoldenError(
            f"cannot add the hook ({error}). Add this under repos, and run init again:\n{lines}"
        ) from None


def _hook_file(project: Project, name: str) -> Path:
    return Path(project.repo.text("rev-parse", "--path-format=absolute", "--git-path", f"hooks/{name}"))


def hooks_are_installed(project: Project) -> bool:
    hook = _hook_file(project, "pre-commit")
    script = hook.read_bytes() if os.access(hook, os.X_OK) else b""
    if _PRE_COMMIT_CONFIG.encode() in script:
        script += project.work_tree().snapshot.read(_PRE_COMMIT_CONFIG) or b""
    return bool(_OUR_HOOK.search(script))


def install_hooks(project: Project, written: Written) -> None:
    scripts = sysconfig.get_path("scripts")
    program = shutil.which("goldentool", path=scripts) or shutil.which("goldentool") or sys.argv[0]
    project.repo.git.config("goldentool.bin", os.path.dirname(os.path.abspath(program)), local=True)
    if folder := project.repo.git.setting("core.hooksPath"):
        written.warnings.append(
            f"core.hooksPath is set, and was left alone, so no hook is installed. "
            f"Add these lines in {folder}:\n"
            "  to pre-commit and pre-merge-commit:  goldentool hook pre-commit || exit\n"
            '  to pre-push:                         goldentool hook pre-push "$@" || exit'
        )
        return
    stages = "-t", "pre-commit", "-t", "pre-merge-commit"
    command = [sys.executable, "-P", "-m", "pre_commit", "install", *stages]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    if done.returncode:
        raise GoldenError(f"pre-commit could not install the hooks: {(done.stdout + done.stderr).strip()}")
    # pre-commit's own pre-push stage sees one ref of a push, and no deletion, so this is a plain hook.
    pre_push = _hook_file(project, "pre-push")
    if not pre_push.exists():
        shutil.copyfile(shipped("hooks") / "pre-push", pre_push)
        pre_push.chmod(0o755)
    elif b"goldentool" not in pre_push.read_bytes():
        written.warnings.append(
            f'{pre_push} was left alone; add this line to it:  goldentool hook pre-push "$@" || exit'
        )
    written.notes.append(
        "The git hooks are installed in this clone. Teammates run `goldentool init` once in theirs."
    )
