"""The state of each version of a ruleset, from its requests and its tags."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from goldentool.audit.notice import Level, Notice, with_fix
from goldentool.audit.tags.tag_check import (
    FETCH_TAGS,
    TagName,
    parse_tag_name,
    require_any_signer,
    require_content,
)
from goldentool.audit.tags.trust import BadSignature, Trust, main_suite
from goldentool.core import clock, layout
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.layout import VersionNumber
from goldentool.core.versions import ActivationRequest, TagNote
from goldentool.git.signatures import Signer
from goldentool.git.tags import Tag, list_tags, tag_ids
from goldentool.store.project import Project
from goldentool.store.suite import Suite


class Version(Struct, frozen=True, omit_defaults=True):
    """`state` is working, gate failed, requested, active, frozen or retired; or invalid or missing.

    A version that was retired because its tag does not hold has no signer and no commit.
    """

    version: int
    state: str
    signer: str | None = None
    date: str | None = None
    tag: str | None = None
    commit: str | None = None
    problem: str | None = None
    fix: str | None = None
    patch: int = 0

    @property
    def number(self) -> VersionNumber:
        return VersionNumber(self.version, self.patch)


def _version(number: VersionNumber, state: str, **named: str | None) -> Version:
    return replace(Version(number.version, state, patch=number.patch), **named)


def seen_marker(project: Project, tag_name: str) -> Path:
    """Until the next version notes a tag, only the clones that saw it can tell that it has gone."""
    return Path(project.state, "tags", tag_name)


def remember(project: Project, tag_name: str) -> None:
    marker = seen_marker(project, tag_name)
    with suppress(OSError):  # A read-only clone can still be verified.
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()


class Versions:
    """`suites` hold the tracked requests. With a `base`, content that it has fixed is not hashed again."""

    def __init__(
        self,
        project: Project,
        ruleset: str,
        suites: Sequence[Suite],
        trust: Trust,
        base: str | None = None,
        is_tagged: bool = True,
    ) -> None:
        self._project, self._ruleset, self._suites = project, ruleset, suites
        self._trust, self._base = trust, base
        self.tags = list_tags(project.objects, f"{project.tags}{ruleset}/") if is_tagged else {}
        self._requests: dict[VersionNumber, ActivationRequest] = {}
        self._notes: dict[VersionNumber, str] = {}
        for suite in suites:
            for version in suite.requested_versions(ruleset):
                request = suite.request(ruleset, version)
                note = suite.load_optional(layout.tag_note_file(ruleset, version), TagNote)
                self._requests |= {version: request} if request and version not in self._requests else {}
                self._notes |= {n.number: n.tag for n in (note, request and request.previous) if n}

    @classmethod
    def here(cls, project: Project, ruleset: str) -> "Versions":
        main = main_suite(project)
        return cls(project, ruleset, [project.work_tree(hide_ignored=False), main], Trust.of(main))

    @property
    def present(self) -> VersionNumber | None:
        """The version that the folder holds."""
        suite = self._suites[0]
        return suite.ruleset(self._ruleset).number if suite.has_ruleset(self._ruleset) else None

    def numbers(self) -> list[VersionNumber]:
        named = (name.version for name in map(parse_tag_name, self.tags) if name)
        return sorted({*self._requests, *self._notes, *named, *filter(None, [self.present])})

    def all(self) -> list[Version]:
        found = [self.one(version) for version in self.numbers()]
        newest = next((v for v in reversed(found) if v.state in ("frozen", "invalid", "missing")), None)
        return [replace(v, state="active") if v is newest and v.state == "frozen" else v for v in found]

    def is_unmerged(self, version: VersionNumber) -> bool:
        """The folder still names this version, and nothing tracked locks it."""
        request = self._requests.get(version)
        return version == self.present and (request is None or request.gate != "passed")

    def _purposed(self, version: VersionNumber, purpose: str) -> list[Tag]:
        wanted = TagName(self._ruleset, version, purpose)
        return [tag for name, tag in self.tags.items() if parse_tag_name(name) == wanted]

    def one(self, version: VersionNumber) -> Version:
        name = self._project.tag_name(self._ruleset, version)
        tag, request = self.tags.get(name), self._requests.get(version)
        if tag is None:
            if cause := self._why_it_should_exist(version, name):
                return _version(version, "missing", problem=f"the tag {name} {cause}", fix=self._fetch())
            if request is None:
                return _version(version, "working")
            state = "requested" if request.gate == "passed" else "gate failed"
            return _version(version, state, date=request.time)
        try:
            signer, retired = self._verify(tag, TagName(self._ruleset, version, None), request)
        except GoldenError as error:
            return self._faulty(version, tag, error)
        for seen in (tag, *self._purposed(version, "retired")[:1]):
            remember(self._project, seen.name)
        state, date = "retired" if retired else "frozen", clock.timestamp(tag.seconds)
        return _version(version, state, signer=signer.principal, date=date, tag=tag.oid, commit=tag.commit)

    def _faulty(self, version: VersionNumber, tag: Tag, error: GoldenError) -> Version:
        problem = f"the tag {tag.name} does not hold: {error}"
        invalid = _version(version, "invalid", tag=tag.oid, commit=tag.commit, problem=problem)
        if not isinstance(error, Refused):
            return replace(invalid, state="missing", fix=self._fetch())
        with suppress(GoldenError):
            if self._is_retired(version, of=tag):
                return _version(version, "retired", tag=tag.oid)
        fix = None
        if isinstance(error, BadSignature) and tag.signature:
            fix = f"goldentool activate {self._ruleset}@v{version}  (as an allowed signer, to countersign it)"
        elif isinstance(error, BadSignature):
            fix = f"git tag -d {tag.name}, and then: goldentool activate {self._ruleset}"
        return replace(invalid, fix=fix)

    def _fetch(self) -> str:
        is_shallow = self._project.repo.is_shallow()
        return FETCH_TAGS.replace("--force", "--force --unshallow") if is_shallow else FETCH_TAGS

    def _why_it_should_exist(self, version: VersionNumber, name: str) -> str | None:
        has_others = any(other and other.version == version for other in map(parse_tag_name, self.tags))
        if version in self._notes or has_others or seen_marker(self._project, name).exists():
            return "is missing"
        request, repo = self._requests.get(version), self._project.repo
        rivals = (other for other in self._requests if other.version == version.version or not version.patch)
        is_last = request is not None and request.gate == "passed" and version == max(rivals)
        if is_last and (repo.is_shallow() or repo.maybe("config", "remote.origin.tagOpt") == "--no-tags"):
            return "cannot be looked for: this clone is shallow, or fetches no tags"
        return None

    def _verify(self, tag: Tag, name: TagName, tracked: ActivationRequest | None) -> tuple[Signer, bool]:
        if tag.own_name == tag.name and self._notes.get(name.version, tag.oid) != tag.oid:
            raise Refused(f"it was moved: the tag object should be {self._notes[name.version]}")
        request = require_content(self._project, tag, name, tracked, rehash=not self._is_settled(tag, name))
        countersigned = self._purposed(name.version, "countersigned")
        signer = require_any_signer(self._project, tag, countersigned, request, self._trust)
        return signer, self._is_retired(name.version)

    def _is_retired(self, version: VersionNumber, of: Tag | None = None) -> bool:
        """With `of`, only a retirement of that tag's commit counts."""
        name = f"{self._project.tag_name(self._ruleset, version)}.retired"
        retirements = [tag for tag in self._purposed(version, "retired") if not of or tag.commit == of.commit]
        if not retirements and seen_marker(self._project, name).exists():
            raise GoldenError(f"{name} is missing")
        causes = []
        for tag in retirements:
            try:
                return bool(require_any_signer(self._project, tag, [], None, self._trust))
            except Refused as error:
                causes.append(str(error))
        if causes:
            again = f"goldentool version retire {self._ruleset}@v{version}"
            raise Refused(
                f"as to its retirement, {causes[0]}; an allowed signer can repeat that with: {again}"
            )
        return False

    def _is_settled(self, tag: Tag, name: TagName) -> bool:
        """The base names this very tag object, or is locked on the very same folder."""
        if self._base is None:
            return False
        base, folder = self._project.at(self._base), layout.folder(name.ruleset)
        note = base.load_optional(layout.tag_note_file(name.ruleset, name.version), TagNote)
        trees = {
            self._project.repo.maybe("rev-parse", f"{c}:{self._project.prefix}{folder}")
            for c in (tag.commit, self._base)
        }
        return (note is not None and note.tag == tag.oid) or len(trees) == 1


def open_version(
    project: Project, ruleset: str, which: str, versions: Versions | None = None
) -> tuple[Suite, VersionNumber]:
    """A verified version's own files. `which` is "vN" or "active"; a bad newer tag is never stepped over."""
    versions = versions or Versions.here(project, ruleset)
    retired: list[str] = []
    named = layout.parse_version(which)
    for number in [named] if named else reversed(versions.numbers()):
        found = versions.one(number)
        if found.problem:
            raise GoldenError(with_fix(found.problem, found.fix))
        if found.state == "frozen" or (found.state == "retired" and named):
            if found.commit is None:
                raise GoldenError(f"{ruleset} v{number} is retired, and its tag does not hold")
            return project.at(found.commit), number
        retired += [f"v{number}"] * (found.state == "retired")
    if named:
        wanted = f"no tag {project.tag_name(ruleset, named)}"
    else:
        wanted = "no active version" + (f" (retired: {', '.join(retired)})" if retired else "")
    raise GoldenError(f"{ruleset} has {wanted}; if one was activated elsewhere, fetch it: {FETCH_TAGS}")


def tag_notices(
    project: Project, suites: Sequence[Suite], trust: Trust, base: str | None = None
) -> list[Notice]:
    tags = {tag: parse_tag_name(tag) for tag in tag_ids(project.repo, project.tags)}
    strays = (tag for tag, name in tags.items() if name is None)
    notices = [
        Notice("rejected", f"the tag {t} is not {project.tags}RULESET/vN; was it renamed?") for t in strays
    ]
    rulesets = {name.ruleset for name in tags.values() if name}
    for ruleset in sorted(rulesets.union(*(suite.snapshot.folders(layout.RULESETS) for suite in suites))):
        try:
            versions = Versions(project, ruleset, suites, trust, base, is_tagged=bool(tags))
            found = versions.all()
        except GoldenError as error:
            notices.append(Notice("unable", f"the tags of {ruleset} were not checked: {error}"))
            continue
        for version in found:
            label = f"{ruleset} v{version.number}"
            if version.problem:
                level: Level = "rejected" if version.state == "invalid" else "unable"
                notices.append(Notice(level, version.problem, version.fix))
            elif version.commit and versions.is_unmerged(version.number):
                message = f"{label} is activated, but its request is not merged here"
                notices.append(Notice("warning", message, f"goldentool version new {ruleset}"))
            elif version.state == "requested" and version.number in (found[-1].number, versions.present):
                notices.append(Notice("note", f"{label} is requested, and has no tag here yet"))
    return notices
