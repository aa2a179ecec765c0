"""Whether one tag activates, countersigns or retires the version that its name says."""

import re
from contextlib import suppress
from typing import NamedTuple

from goldentool.audit.tags.trust import BadSignature, Trust
from goldentool.core import digest, layout
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.layout import VersionNumber
from goldentool.core.versions import ActivationRequest
from goldentool.git.signatures import Signer, address_of
from goldentool.git.tags import Tag
from goldentool.store.ledger import Ledger
from goldentool.store.pins import pin_of
from goldentool.store.project import Project

FETCH_TAGS = "git fetch --force origin 'refs/tags/golden/*:refs/tags/golden/*'"
_NAME = re.compile(
    r"golden/(?:@[^/]+/)?([^/]+)/v([1-9][0-9]{0,8})"
    r"(?:\.([1-9][0-9]{0,8}))?(?:\.(retired|countersigned)(?:\.[0-9]+)?)?"
)


class TagName(NamedTuple):
    """`purpose` is "retired", "countersigned", or None for the version's own tag."""

    ruleset: str
    version: VersionNumber
    purpose: str | None


def parse_tag_name(name: str) -> TagName | None:
    found = _NAME.fullmatch(name)
    return TagName(found[1], VersionNumber(int(found[2]), int(found[3] or 0)), found[4]) if found else None


def require_form(tag: Tag) -> str:
    """The tag's commit."""
    if tag.own_name is None:
        raise GoldenError(
            "it is a lightweight tag, with no signature; a CI checkout can do that to a signed one"
        )
    if tag.own_name != tag.name:
        raise Refused(f"it was renamed: the tag object is {tag.own_name}")
    if tag.commit is None:
        raise Refused("it does not point at a commit")
    return tag.commit


def require_content(
    project: Project, tag: Tag, name: TagName, tracked: ActivationRequest | None, rehash: bool = True
) -> ActivationRequest:
    """Content is compared, and not ancestry: after a squash or a rebase the tag is on no branch."""
    suite = project.at(require_form(tag))
    try:
        request = suite.lock(name.ruleset) if suite.has_ruleset(name.ruleset) else None
        if request is None or (request.ruleset, request.number) != (name.ruleset, name.version):
            raise Refused(f"its commit has no request for {name.ruleset} v{name.version} whose gate passed")
        if tracked and tracked != request:
            raise Refused(f"its request is not {layout.request_file(name.ruleset, name.version)}")
        statuses = {result.status for result in request.results.values()}
        if "passed" not in statuses or statuses & {"failed", "error"}:
            raise Refused("its request's evidence is empty or failing")
        for path, requested in request.contracts.items():
            if digest.of_value(suite.value(suite.beside(name.ruleset, "/" + path))) != requested:
                raise Refused(f"its contract {path} differs from the request")
        for key, requested in request.files.items():
            if pin_of(suite, key) != requested:
                raise Refused(f"its {key} differs from the request")
        if rehash and request.results.keys() != suite.fixture_paths(name.ruleset).keys():
            raise Refused("its content differs from the request, whose evidence is for other fixtures")
        if rehash and Ledger(suite).ruleset_digest(name.ruleset) != request.digest:
            raise Refused("its content differs from the request")
    except GoldenError as error:
        raise Refused(str(error)) from None
    return request


def require_signer(project: Project, tag: Tag, request: ActivationRequest | None, trust: Trust) -> Signer:
    """`request` is given where the signature activates it."""
    commit = require_form(tag)
    signer = trust.signer(tag)
    if request:
        requester = address_of(request.author).lower()
        is_own = requester in signer.principal.lower().split(",")
        if is_own and _needs_two(project, commit, request, trust):
            raise BadSignature(
                f"{requester} both requested and signed it, and activation.different_signer is set"
            )
    return signer


def require_any_signer(
    project: Project, tag: Tag, peers: list[Tag], request: ActivationRequest | None, trust: Trust
) -> Signer:
    """The tag's own signer, or else that of a peer: a later tag that says the same of the same commit."""
    try:
        return require_signer(project, tag, request, trust)
    except BadSignature:
        for peer in peers if tag.signature else ():
            with suppress(GoldenError):
                if peer.commit == tag.commit:
                    return require_signer(project, peer, request, trust)
        raise


def _needs_two(project: Project, commit: str, request: ActivationRequest, trust: Trust) -> bool:
    """The signer chooses the tag's commit, so main is asked too, as it was when the request came."""

    def is_set(at: str) -> bool:
        suite = project.at(at)
        return suite.has(layout.CONFIG) and suite.config.activation.different_signer

    if is_set(commit):
        return True
    if trust.commit is None or not is_set(trust.commit):
        return False
    path = layout.request_file(request.ruleset, request.number)
    arrival = project.repo.commits(trust.commit, [path], "-1", "--first-parent")
    return not arrival or is_set(arrival[0])
