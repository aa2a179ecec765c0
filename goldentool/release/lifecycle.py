"""Opening the next version, and taking a request back."""

from goldentool.audit.editor import editing
from goldentool.audit.tags.states import Versions, seen_marker
from goldentool.core import layout
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.versions import TagNote
from goldentool.store.project import Project
from goldentool.store.suite import main_branch
from goldentool.store.yaml.writing import dump


def is_published(project: Project, path: str) -> bool:
    tips = project.repo.branch_tips(main_branch([project.head()]), newest_only=False)
    return any(project.at(tip).has(path) for tip in tips)


def open_next_version(project: Project, ruleset: str) -> int:
    """The number is outside the digest, so this needs no audit entry."""
    with editing(project, "Open the next version.") as editor:
        version = editor.suite.ruleset(ruleset).version
        versions = Versions.here(project, ruleset)
        latest = max(editor.suite.requested_versions(ruleset), default=0)
        if latest < version and layout.tag_name(ruleset, version) in versions.tags:
            latest = version  # It was activated on a branch that has not been merged, and may never be.
        if latest < version:
            raise GoldenError(
                f"{ruleset} v{version} is still open; it is closed by: goldentool request {ruleset}"
            )
        found, note = versions.one(latest), layout.tag_note_file(ruleset, latest)
        if found.tag and not found.problem and not editor.suite.has(note):
            editor.write(note, dump(TagNote(latest, found.tag).plain()))
        path = layout.ruleset_file(ruleset)
        editor.write(path, editor.updated(path, editor.suite.value(path) | {"version": latest + 1}))
    return latest + 1


def withdraw_request(project: Project, ruleset: str) -> int:
    with editing(project, "Withdraw the request.") as editor:
        version = editor.suite.ruleset(ruleset).version
        path, tag = layout.request_file(ruleset, version), layout.tag_name(ruleset, version)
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
