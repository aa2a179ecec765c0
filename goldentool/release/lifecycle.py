"""Opening the next version, and taking a request back."""

from typing import NamedTuple

from goldentool.audit.editor import editing
from goldentool.audit.tags.states import Versions, seen_marker
from goldentool.core import layout
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.layout import VersionNumber
from goldentool.core.values import Json
from goldentool.core.versions import TagNote
from goldentool.store.project import Project
from goldentool.store.suite import main_branch
from goldentool.store.yaml.writing import dump


def is_published(project: Project, path: str) -> bool:
    tips = project.repo.branch_tips(main_branch([project.head()]), newest_only=False)
    return any(project.at(tip).has(path) for tip in tips)


class Opened(NamedTuple):
    """`passed_over` are patches of the same version that were made on another branch."""

    number: VersionNumber
    passed_over: list[VersionNumber]


def open_next_version(project: Project, ruleset: str, patch: bool = False) -> Opened:
    """The number is outside the digest, so this needs no audit entry."""
    with editing(project, "Open the next version.") as editor:
        present = editor.suite.ruleset(ruleset).number
        versions = Versions.here(project, ruleset)
        closed = editor.suite.requested_versions(ruleset)
        if not patch and project.tag_name(ruleset, present) in versions.tags:
            closed.append(present)  # It was activated on a branch that has not been merged, and may never be.
        latest = max(closed, default=None)
        if latest is None or latest < present:
            advice = f"it is closed by: goldentool request {ruleset}"
            if patch and latest:
                start = f"git switch -c {ruleset}-v{latest.version} {project.tag_name(ruleset, latest)}"
                advice = f"a patch starts from the version that it mends, as in: {start}"
            raise GoldenError(f"{ruleset} v{present} is still open; {advice}")
        found, note = versions.one(latest), layout.tag_note_file(ruleset, latest)
        if found.tag and not found.problem and not editor.suite.has(note):
            editor.write(
                note, dump(TagNote(version=latest.version, patch=latest.patch, tag=found.tag).plain())
            )
        opened = Opened(VersionNumber(latest.version + 1), [])
        if patch:
            later = [n for n in versions.numbers() if n.version == latest.version and n > latest]
            opened = Opened(latest._replace(patch=max([latest, *later]).patch + 1), later)
        path = layout.ruleset_file(ruleset)
        editor.write(path, editor.updated(path, _numbered(editor.suite.value(path), opened.number)))
    return opened


def _numbered(rules: dict[str, Json], number: VersionNumber) -> dict[str, Json]:
    numbered: dict[str, Json] = {}
    for key, item in rules.items():
        if key == "version":
            numbered |= {name: part for name, part in number._asdict().items() if part}
        elif key != "patch":
            numbered[key] = item
    return numbered


def withdraw_request(project: Project, ruleset: str) -> VersionNumber:
    with editing(project, "Withdraw the request.") as editor:
        version = editor.suite.ruleset(ruleset).number
        path, tag = layout.request_file(ruleset, version), project.tag_name(ruleset, version)
        if not editor.suite.has(path):
            raise GoldenError(f"{ruleset} v{version} has no request to withdraw")
        if is_published(project, path) or project.repo.commit(f"refs/tags/{tag}"):
            raise Refused(
                f"the request for {ruleset} v{version} is tagged or has reached the main branch, "
                f"and is permanent; go on with: goldentool version new {ruleset}"
            )
        editor.write(path, None)
    seen_marker(project, tag).unlink(missing_ok=True)
    return version
