"""Signing: activating a version, countersigning one, and retiring one."""

from typing import NamedTuple

from goldentool.audit.notice import with_fix
from goldentool.audit.rationales import require_rationale
from goldentool.audit.tags.states import Versions, open_version, remember
from goldentool.audit.tags.tag_check import FETCH_TAGS, TagName, require_content, require_signer
from goldentool.audit.tags.trust import BadSignature, trusted
from goldentool.core import layout
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.layout import VersionNumber
from goldentool.core.report import Report
from goldentool.core.versions import ActivationRequest
from goldentool.git.tags import list_tags
from goldentool.release.request import gate_holds, outside_contracts, pinned_files, require_sound, run_gate
from goldentool.release.signers import NO_KEY
from goldentool.runner.batch import BatchOptions
from goldentool.runner.progress import Progress
from goldentool.store.project import Project
from goldentool.store.suite import Suite, main_branch


class Signed(NamedTuple):
    tag: str
    signer: str
    remote: str


class ComparisonFailed(Refused):
    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


def activate_version(
    project: Project, ruleset: str, number: VersionNumber | None, options: BatchOptions, progress: Progress
) -> Signed:
    """A version whose tag has lost its signer is countersigned."""
    repo = project.repo
    if dirty := repo.dirty_paths(layout.ROOT) or repo.dirty_paths(untracked="no"):
        raise Refused(
            f"there are uncommitted changes ({dirty[0]}); a tag freezes a commit, so commit or stash them"
        )
    head = repo.require_commit("HEAD")
    suite = project.at(head)
    version = number or suite.ruleset(ruleset).number
    name, versions = project.tag_name(ruleset, version), Versions.here(project, ruleset)
    if trusted(project).is_empty:
        raise Refused(f"nobody is allowed to sign yet. {_admit(project)}\n{NO_KEY}")
    is_noted = suite.has(layout.tag_note_file(ruleset, version))

    def compare(content: Suite, signed: VersionNumber | None = None) -> None:
        report = run_gate(project, content, ruleset, options, progress, signed)
        if not gate_holds(report):
            message = f"{ruleset} v{version} does not pass on this commit, so it was not activated"
            raise ComparisonFailed(message, report)

    if tag := versions.tags.get(name):
        request = _to_countersign(project, versions, TagName(ruleset, version, None))
        # A tag that `version new` noted did hold once, and today's code may have moved on from it.
        if not is_noted:
            compare(project.at(tag.commit), version)
        message = f"Countersign {ruleset} v{version}\n\nTag: {tag.oid}\nContent: {request.digest}\n"
        return _sign(project, _unused(versions, f"{name}.countersigned"), str(tag.commit), message, request)
    if is_noted:
        raise GoldenError(f"{name} was made before, and is missing here; fetch it: {FETCH_TAGS}")
    request = _current_request(suite, ruleset, version)
    compare(suite)
    message = f"Activate {ruleset} v{version}\n\n{request.rationale}\n\nContent: {request.digest}\n"
    return _sign(project, name, head, message, request)


def _current_request(suite: Suite, ruleset: str, version: VersionNumber) -> ActivationRequest:
    request = suite.request(ruleset, version)
    if request is None or version != suite.ruleset(ruleset).number:
        raise Refused(
            f"this commit does not request {ruleset} v{version}; start with: goldentool request {ruleset}"
        )
    if request.gate != "passed":
        raise Refused(f"the gate of {ruleset} v{version} failed, and a failing version cannot be activated")
    try:
        require_sound(suite, ruleset)
    except Refused as error:
        raise Refused(f"the request is stale: {error}") from None
    again = f"withdraw the request or run `goldentool version new {ruleset}`, and request again"
    if outside_contracts(suite, ruleset) != request.contracts:
        raise Refused(f"the request is stale: a contract has changed since; {again}")
    # A request from before there were pins has none to be held to.
    if request.files and (changed := pinned_files(suite, ruleset).items() ^ request.files.items()):
        raise Refused(
            f"the request is stale: {min(changed)[0]} has changed since, or is not committed; {again}"
        )
    return request


def _to_countersign(project: Project, versions: Versions, name: TagName) -> ActivationRequest:
    found, tag = versions.one(name.version), versions.tags[project.tag_name(name.ruleset, name.version)]
    if not found.problem:
        state = "retired" if found.state == "retired" else f"activated already, by {found.signer}"
        raise Refused(f"{tag.name} is {state}; go on with: goldentool version new {name.ruleset}")
    if not (found.fix or "").startswith("goldentool activate"):
        fault = Refused if found.state == "invalid" else GoldenError
        raise fault(with_fix(found.problem, found.fix))
    return require_content(project, tag, name, project.head().request(name.ruleset, name.version))


def retire_version(project: Project, ruleset: str, number: VersionNumber | None, rationale: str) -> Signed:
    """The rollback: the version before becomes the active one."""
    versions = Versions.here(project, ruleset)
    number = number or open_version(project, ruleset, "active", versions)[1]
    found = versions.one(number)
    if found.state == "retired":
        raise Refused(f"{ruleset} v{number} is retired already")
    if not found.commit:
        raise GoldenError(found.problem or f"{ruleset} v{number} was never activated")
    name = _unused(versions, f"{project.tag_name(ruleset, number)}.retired")
    message = f"Retire {ruleset} v{number}\n\n{require_rationale(rationale)}\n"
    return _sign(project, name, found.commit, message, None)


def _unused(versions: Versions, name: str) -> str:
    candidates = (name if n == 1 else f"{name}.{n}" for n in range(1, len(versions.tags) + 2))
    return next(candidate for candidate in candidates if candidate not in versions.tags)


def _admit(project: Project) -> str:
    branch = main_branch([project.head()])
    return f"A key counts once `goldentool signers add` is committed and has reached {branch}."


def _sign(
    project: Project, name: str, commit: str, message: str, request: ActivationRequest | None
) -> Signed:
    """`git tag -s` can exit 0 with an unsigned tag, so it is verified at once, and deleted if it fails."""
    repo = project.repo
    if repo.maybe("rev-parse", "-q", "--verify", f"refs/tags/{name}"):
        raise Refused(f"{name} was made meanwhile")
    try:
        repo.git.tag(name, commit, sign=True, cleanup="verbatim", file="-", istream=message.encode())
    except GoldenError as error:
        raise GoldenError(f"{error}\n{NO_KEY}") from None
    try:
        tag = list_tags(project.objects, name)[name]
        if not tag.signature:
            raise GoldenError(f"git could not sign with your key, so no tag was kept.\n{NO_KEY}")
        signer = require_signer(project, tag, request, trusted(project))
    except BaseException as error:
        repo.git.tag(name, delete=True)
        if isinstance(error, BadSignature):
            raise Refused(f"the tag was not kept: {error}. {_admit(project)}") from None
        raise
    remember(project, name)
    remote = repo.git.setting(f"branch.{main_branch([project.head()])}.remote")
    return Signed(name, signer.principal, remote or "origin")


def push_tag(project: Project, signed: Signed) -> None:
    project.repo.git.push("--", signed.remote, f"refs/tags/{signed.tag}")
