"""What the commands that change files share: the rationale, the user's editor, and the closing words."""

import os
import subprocess
import tempfile
from pathlib import Path

from goldentool.audit.editor import Written
from goldentool.audit.rationales import require_rationale
from goldentool.cli.terminal import ask, is_interactive, say, warn
from goldentool.core.errors import GoldenError
from goldentool.core.plain import count
from goldentool.store.project import Project


def in_editor(project: Project, name: str, text: bytes) -> Path:
    """Open a copy in git's editor, and return that copy, which has a folder to itself."""
    return all_in_editor(project, {name: text}) / name


def all_in_editor(project: Project, texts: dict[str, bytes]) -> Path:
    """The same for many at once, by their paths in the folder that it returns."""
    editor = project.repo.maybe("var", "GIT_EDITOR")
    chosen = any(map(os.environ.get, ("GIT_EDITOR", "VISUAL", "EDITOR")))
    if not editor or not (chosen or project.repo.maybe("config", "core.editor") or is_interactive()):
        raise GoldenError(
            "there is no editor to open; set EDITOR, or give the change as options (see --help)"
        )
    folder = Path(tempfile.mkdtemp(dir=project.state_folder("scratch")))
    copies = [folder / name for name in texts]
    for copy, text in zip(copies, texts.values(), strict=True):
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(text)
    if subprocess.run(["sh", "-c", f'{editor} "$@"', editor, *copies]).returncode:
        kept = folder if copies[1:] else copies[0]
        raise GoldenError(f"the editor failed, so nothing was changed; its copy is {kept}")
    return folder


def require_rationale_source(project: Project, message: str | None) -> None:
    """Fail now, and not after the work is done, if no rationale can be had."""
    if message is not None or not is_interactive():
        rationale(project, message)


def rationale(project: Project, message: str | None, question: str = "Why?") -> str:
    text = ask(question) if message is None and is_interactive() else message or ""
    return require_rationale(text, project.work_tree())


def report_written(written: Written) -> None:
    entries = written.entries
    for entry in entries[:20]:
        say(f"{entry.action:9} {entry.subject}")
    if len(entries) > 20:
        say(f"and {len(entries) - 20} more")
    warn(*written.warnings)
    for note in written.notes:
        say(note)
    if entries:
        say(f"Staged with {count(len(entries), 'audit entry', 'audit entries')}; commit when ready.")
