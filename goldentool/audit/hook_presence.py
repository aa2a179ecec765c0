"""Whether a commit in this clone would meet goldentool's hook, through whichever hook manager."""

import os
import re
from pathlib import Path

from goldentool.store.project import Project

PRE_COMMIT_CONFIG = ".pre-commit-config.yaml"
LEFTHOOK_SCRIPT = "goldentool.sh"
LEFTHOOK_CONFIGS = tuple(
    f"{stem}.{ending}"
    for ending in ("yml", "yaml", "json", "jsonc", "toml")
    for stem in ("lefthook", ".lefthook", ".config/lefthook")
)
OUR_HOOK = re.compile(
    rb"""(?m)^[^#\n]*(?:id: *["']?goldentool(?![\w-])|goldentool hook pre-|\bgoldentool\.sh\b)"""
)


def hook_file(project: Project, name: str) -> Path:
    return Path(project.repo.text("rev-parse", "--path-format=absolute", "--git-path", f"hooks/{name}"))


def is_huskys(folder: Path) -> bool:
    """The folder of stubs that husky 9 makes, inside the one that has the team's scripts."""
    return folder.name == "_" and (folder / "h").is_file()


def hooks_are_installed(project: Project) -> bool:
    hook, env = hook_file(project, "pre-commit"), os.environ
    script = hook.read_bytes() if os.access(hook, os.X_OK) else b""
    if script and is_huskys(hook.parent):
        script = b"" if env.get("HUSKY") == "0" else _read(hook.parent.parent / hook.name)
    if b"lefthook" in script and env.get("LEFTHOOK") not in ("0", "false"):
        script += b"\n".join(_read(Path(project.top, name)) for name in LEFTHOOK_CONFIGS)
    is_skipped = "goldentool" in env.get("SKIP", "").replace(",", " ").split()
    if (PRE_COMMIT_CONFIG.encode() in script or b"pre-commit run" in script) and not is_skipped:
        script += _read(Path(project.top, PRE_COMMIT_CONFIG))
    return bool(OUR_HOOK.search(script))


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""
