"""pre-commit, which goldentool brings along for a repository that has no other hook manager."""

import shutil
import sys

from goldentool.audit.editor import Editor, Written
from goldentool.audit.hook_presence import OUR_HOOK, PRE_COMMIT_CONFIG, hook_file
from goldentool.core.errors import BadFile, GoldenError
from goldentool.project.hooks.hook_manager import HookManager
from goldentool.store.shipped import shipped
from goldentool.store.yaml.writing import dump

_ENTRY = (
    """sh -c 'GOLDENTOOL_USER_PATH="$PATH" PATH="$PATH:$(git config --default /usr/bin goldentool.bin)" """
    """exec goldentool hook pre-commit'"""
)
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


class PreCommit(HookManager):
    name = "pre-commit"

    def configure(self, editor: Editor) -> None:
        old = editor.suite.snapshot.read(PRE_COMMIT_CONFIG)
        if old and OUR_HOOK.search(old):
            return
        try:
            config = (editor.suite.value(PRE_COMMIT_CONFIG) if old else None) or {}
            if not isinstance(config, dict) or not isinstance(config.get("repos") or [], list):
                raise BadFile(PRE_COMMIT_CONFIG, "it needs a list under repos")
            config = config | {"repos": [*(config.get("repos") or []), _LOCAL_REPO]}
            editor.write(PRE_COMMIT_CONFIG, editor.updated(PRE_COMMIT_CONFIG, config))
        except BadFile as error:
            lines = dump([_LOCAL_REPO]).decode().rstrip()
            raise GoldenError(
                f"cannot add the hook ({error}). Add this under repos, and run init again:\n{lines}"
            ) from None

    def install(self, written: Written) -> bool:
        if folder := self.project.repo.git.setting("core.hooksPath"):
            written.warnings.append(
                f"core.hooksPath is set, and was left alone, so no hook is installed. "
                f"Add these lines in {folder}:\n"
                "  to pre-commit and pre-merge-commit:  goldentool hook pre-commit || exit\n"
                '  to pre-push:                         goldentool hook pre-push "$@" || exit'
            )
            return False
        stages = "-t", "pre-commit", "-t", "pre-merge-commit"
        self.run(sys.executable, "-P", "-m", "pre_commit", "install", *stages)
        # pre-commit's own pre-push stage sees one ref of a push, and no deletion, so this is a plain hook.
        pre_push = hook_file(self.project, "pre-push")
        if not pre_push.exists():
            shutil.copyfile(shipped("hooks") / "pre-push", pre_push)
            pre_push.chmod(0o755)
        elif b"goldentool" not in pre_push.read_bytes():
            written.warnings.append(
                f'{pre_push} was left alone; add this line to it:  goldentool hook pre-push "$@" || exit'
            )
        return True
