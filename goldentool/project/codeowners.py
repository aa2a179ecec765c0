"""CODEOWNERS, for the fixtures and for the files that could switch their guard off."""

import re

from goldentool.audit.editor import Editor
from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.project.hosts import HOSTS, HostName
from goldentool.project.lines import with_lines
from goldentool.store.suite import Suite

_OWNER = re.compile(r"@[\w.-]+(/[\w.-]+)*|[\w.+-]+@[\w-]+(\.[\w-]+)+")


def _owners_file(suite: Suite, host: HostName | None) -> str:
    """A host reads only the first that it finds, so a new file must not hide one that is there."""
    places = HOSTS[host].owner_files if host else (".github/CODEOWNERS", *HOSTS["gitlab"].owner_files)
    found = (path for path in places if suite.has(path))
    return next(found, places[0] if host else "CODEOWNERS")


def has_owners(suite: Suite, host: HostName) -> bool:
    return f"/{layout.ROOT}/ ".encode() in (suite.snapshot.read(_owners_file(suite, host)) or b"")


def write_owners(editor: Editor, text: str, host: HostName | None, prefixes: list[str]) -> None:
    owners = text.replace(",", " ").split()
    if not owners or not all(map(_OWNER.fullmatch, owners)):
        raise GoldenError(f"{text!r} is no code owner; write @user, @org/team or an email address")
    suite = editor.pending()
    path = _owners_file(suite, host)
    gates = [*(known.workflow for known in HOSTS.values()), ".gitlab-ci.yml", ".gitattributes"]
    folders = [f"{prefix}{layout.ROOT}/".replace(" ", "\\ ") for prefix in prefixes]
    guarded = [*folders, *(gate for gate in gates if suite.has(gate)), path]
    lines = ["# Expectations, and what guards them.", *(f"/{place} {' '.join(owners)}" for place in guarded)]
    if new := with_lines(suite.snapshot.read(path), lines):
        editor.write(path, new)
        editor.written.notes.append(f"{path} names {' '.join(owners)} for {', '.join(folders)}.")
