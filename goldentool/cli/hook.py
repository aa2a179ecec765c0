"""`goldentool hook`. Until something of ours has changed, it loads nothing but git's plumbing."""

import os
import sys
import threading

from goldentool.core.errors import GoldenError
from goldentool.git.repo import Repo

# Outside golden/, only a schema that a contract names can matter.
_SCHEMA_ENDINGS = (".json", ".yaml", ".yml")
# Other tools keep folders named golden too, so below the top only these parts of one count.
_SUITE_AREAS = ("rulesets", "datasets", "allowed_")


def _may_matter(path: str) -> bool:
    if path.partition("/")[0] == "golden" or path.endswith((*_SCHEMA_ENDINGS, "/golden")):
        return True
    return path.partition("/golden/")[2].startswith(_SUITE_AREAS)


def run_hook(name: str, arguments: list[str]) -> int:
    if name not in ("pre-commit", "pre-merge-commit", "pre-push", "pre-receive"):
        raise GoldenError(f"there is no hook {name!r}; there are pre-commit, pre-push and pre-receive")
    env = os.environ
    span = env.get("PRE_COMMIT_FROM_REF"), env.get("PRE_COMMIT_TO_REF")
    staged: list[str] = []
    whole_tree, trees = False, list[str | None]()
    # On a large index git takes a good part of the time that the imports below do, so the two go together.
    writing = threading.Thread(target=lambda: trees.append(Repo(".").maybe("write-tree")))
    if name.endswith("commit") and not all(span):
        staged = Repo(".").staged_paths()
        # git sets GIT_INDEX_FILE for a commit. Without one, a check of the index would pass on anything.
        whole_tree = "GIT_INDEX_FILE" not in env and (not staged or "PRE_COMMIT" in env)
        matters = any(map(_may_matter, staged))
        if not whole_tree and not matters:
            return 0
        if staged:
            writing.start()

    from goldentool.audit import commits
    from goldentool.audit.notice import Remedy, exit_code
    from goldentool.audit.text import notices_text
    from goldentool.cli.terminal import paint_for, show
    from goldentool.store.project import Project

    project = Project(allow_bare=name == "pre-receive").within("")
    if name.endswith("commit"):
        if span[0] and span[1]:
            notices = commits.check_branches(project, span[0], span[1])
        else:
            # `commit -a` and `commit PATH` take the work tree's files, through an index of their own.
            index = os.path.basename(env.get("GIT_INDEX_FILE", ""))
            remedy = Remedy(staged=not index.endswith(".lock"), named=index.startswith("next-index"))
            if staged:
                writing.join()
            notices = commits.check_staged(project, staged, whole_tree, remedy, *trees)
    else:
        from goldentool.audit import pushes

        lines = [line.split() for line in sys.stdin if line.strip()]
        if name == "pre-push":
            notices = pushes.before_push(project, arguments[0] if arguments else "origin", lines)
        else:
            notices = pushes.before_receive(project, lines)
    if notices:
        program = "goldentool" if name == "pre-receive" else _program()
        show(notices_text(notices, paint_for(sys.stderr), program))
    return exit_code(notices)


def _program() -> str:
    """Someone who has only the hook has goldentool too, inside the environment that pre-commit made."""
    import shlex
    import shutil

    on_their_path = shutil.which("goldentool", path=os.environ.get("GOLDENTOOL_USER_PATH"))
    if on_their_path and not os.path.basename(sys.prefix).startswith("py_env"):
        return "goldentool"
    script = os.path.join(os.path.dirname(sys.executable), "goldentool")
    return shlex.join([script] if os.path.exists(script) else [sys.executable, "-P", "-m", "goldentool"])
