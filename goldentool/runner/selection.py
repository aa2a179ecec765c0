"""The first step: from what the user typed to the fixtures that it names."""

import os
from fnmatch import fnmatchcase
from typing import NamedTuple

from goldentool.core import layout
from goldentool.core.doubts import told_once
from goldentool.core.errors import GoldenError, Refused
from goldentool.core.layout import Subject, VersionNumber
from goldentool.store.misplaced import all_misplaced
from goldentool.store.project import Project
from goldentool.store.subfolders import require_own_suite
from goldentool.store.suite import Suite


class Selector(NamedTuple):
    """`ruleset` and `fixture` may be globs. `subject` is set for the path of a file that is no fixture."""

    text: str
    ruleset: str = "*"
    fixture: str | None = None
    version: str | None = None
    subject: Subject | None = None

    def covers_ruleset(self, name: str) -> bool:
        return bool(name) and fnmatchcase(name, self.ruleset)

    def covers(self, subject: Subject) -> bool:
        if self.subject:
            return subject == self.subject
        if self.fixture is None and (self.covers_ruleset(subject.ruleset) or self.ruleset == "*"):
            return True
        if not subject.is_fixture:
            return False
        if self.fixture is None:
            return self.is_glob and fnmatchcase(subject.label, self.ruleset)
        return self.covers_ruleset(subject.ruleset) and (
            subject.name == self.fixture
            or subject.name.startswith(self.fixture + "/")
            or fnmatchcase(subject.name, self.fixture)
        )

    @property
    def is_glob(self) -> bool:
        return any(mark in self.ruleset for mark in "*?[")

    @property
    def is_ruleset(self) -> bool:
        """It names one ruleset, and no fixture in it."""
        return self.fixture is None and not self.is_glob


def parse_selector(project: Project, text: str) -> Selector:
    exists = os.path.lexists(text)
    from_root = not exists and text.startswith(layout.ROOT + "/")
    if exists or from_root or text.startswith(("./", "../", "/")):
        for path in [*([] if from_root else [project.relative(text)]), os.path.normpath(text)]:
            if selector := _from_path(text, path):
                return selector
    head, _, fixture = text.partition("/")
    ruleset, at, version = head.partition("@")
    if not ruleset or ruleset.startswith("."):
        raise GoldenError(f"{text!r} names no ruleset, fixture or path below {layout.ROOT}/")
    if at and version != "active" and not layout.parse_version(version):
        raise GoldenError(f"{text!r}: a version is @vN or @active, straight after the ruleset")
    return Selector(text, ruleset, fixture.rstrip("/") or None, version or None)


def _from_path(text: str, path: str) -> Selector | None:
    if path in (layout.ROOT, layout.RULESETS, "."):
        return Selector(text)
    role = layout.classify(path)
    is_file = role is not None and "." in path.rpartition("/")[2] and not os.path.isdir(text)
    if role and role.subject and (is_file or not role.ruleset):
        subject = role.subject
        if subject.is_fixture:
            return Selector(text, subject.ruleset, subject.name)
        return Selector(text, subject.ruleset, subject=subject)
    if not path.startswith(layout.RULESETS + "/"):
        return None
    ruleset, *inner = path.removeprefix(layout.RULESETS + "/").split("/", 2)
    return Selector(text, ruleset, inner[1] if len(inner) == 2 else None)


class Selection(NamedTuple):
    """The selected fixtures of one ruleset. `version` is set where it is read from a tag."""

    suite: Suite
    ruleset: str
    ids: list[str]
    version: VersionNumber | None = None

    @property
    def subjects(self) -> list[Subject]:
        return [Subject(self.ruleset, fixture_id) for fixture_id in self.ids]


def select(
    project: Project, texts: list[str], suite: Suite | None = None, allow_empty: bool = False
) -> list[Selection]:
    """Raises if any selector matches nothing. No selector means everything."""
    suite = suite or project.work_tree(hide_ignored=False)
    require_own_suite(project, suite)
    suite.require_config()
    groups: dict[str, Selection] = {}
    for selector in [parse_selector(project, text) for text in texts] or [Selector("")]:
        if selector.subject and selector.subject.name == "ruleset.yaml":
            selector = selector._replace(subject=None)
        matched = False
        for group in _rulesets(project, suite, selector):
            known = group.suite.fixture_paths(group.ruleset)
            if selector.fixture in known:  # An id such as a[1] is itself before it is a glob.
                ids = [str(selector.fixture)]
            elif selector.fixture is None and not selector.subject and selector.covers_ruleset(group.ruleset):
                ids = list(known)
            else:
                ids = [name for name in known if selector.covers(Subject(group.ruleset, name))]
            if ids or (allow_empty and selector.fixture is None and selector.covers_ruleset(group.ruleset)):
                matched = True
                earlier = groups.setdefault(group.ruleset, group)
                if earlier.version != group.version:
                    raise GoldenError(f"one batch reads one version of {group.ruleset}; select them in turn")
                groups[group.ruleset] = group._replace(ids=sorted({*earlier.ids, *ids}))
        if not matched and (selector.text or not allow_empty):
            raise GoldenError("\n".join([_nothing(suite, selector), *told_once(all_misplaced(suite))]))
    return list(groups.values())


def _rulesets(project: Project, suite: Suite, selector: Selector) -> list[Selection]:
    if selector.is_glob:
        names = [n for n in suite.ruleset_names() if selector.covers_ruleset(n) or selector.fixture is None]
    else:
        names = [selector.ruleset] if selector.ruleset else []
    if selector.version is None:
        for name in names:
            suite.ruleset(name)
        return [Selection(suite, name, []) for name in names]
    from goldentool.audit.tags.states import open_version

    opened = {
        name: open_version(project, name, selector.version) for name in names if selector.covers_ruleset(name)
    }
    return [Selection(frozen, name, [], version) for name, (frozen, version) in opened.items()]


def _nothing(suite: Suite, selector: Selector) -> str:
    from difflib import get_close_matches

    if not selector.text:
        return "there are no fixtures yet; add one with: goldentool add RULESET/ID"
    if selector.is_glob or selector.subject or selector.version:
        return f"{selector.text!r} matches no fixture"
    if selector.fixture is None:
        name = selector.ruleset
        return f"the ruleset {name} has no fixtures; add one with: goldentool add {name}/ID"
    near = get_close_matches(selector.fixture, suite.fixture_paths(selector.ruleset), 1)
    hint = f"; did you mean {selector.ruleset}/{near[0]}?" if near else ""
    return f"{selector.text!r} matches no fixture{hint}"


def working(groups: list[Selection]) -> list[Subject]:
    """The selected fixtures, for a command that changes them."""
    for group in groups:
        if group.version:
            advice = f"see: goldentool version new {group.ruleset}"
            raise Refused(f"{group.ruleset} v{group.version} is frozen; {advice}")
    return [subject for group in groups for subject in group.subjects]


def one_fixture(project: Project, text: str) -> Subject:
    subjects = working(select(project, [text]))
    if parse_selector(project, text).fixture is None:
        raise GoldenError(f"{text!r} is not one fixture; name one, such as {subjects[0].label}")
    if len(subjects) > 1:
        raise GoldenError(f"{text!r} matches {len(subjects)} fixtures; name one")
    return subjects[0]


def new_fixture(text: str) -> Subject:
    ruleset, _, fixture_id = text.partition("/")
    if not ruleset or not fixture_id or "@" in ruleset or ruleset.startswith("."):
        raise GoldenError(f"{text!r} is not RULESET/ID")
    if fixture_id.endswith((".yaml", ".yml")):
        raise GoldenError(f"an id has no file ending; write {text.rpartition('.')[0]}")
    return Subject(ruleset, fixture_id)


def with_tags(groups: list[Selection], tags: list[str]) -> list[Selection]:
    groups = [
        g._replace(ids=[s.name for s in g.subjects if set(tags) & set(g.suite.fixture(s).tags)])
        for g in groups
    ]
    if not any(group.ids for group in groups):
        raise GoldenError(f"no selected fixture has the tag {' or '.join(tags)}")
    return [group for group in groups if group.ids]
