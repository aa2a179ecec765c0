"""From what the user typed to the two snapshots, and the paths that may differ between them."""

import re
from functools import cache, partial

from goldentool.audit.tags.states import open_version
from goldentool.compare.schemas import Schemas
from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.git.snapshot import Tree
from goldentool.store.ledger import Ledger
from goldentool.store.project import Project
from goldentool.store.suite import Suite

_VERSION = re.compile(r"([^/@]+)@(v[1-9][0-9]*(?:\.[1-9][0-9]*)?|active)(/.+)?")


class NoSuite(GoldenError):
    """Neither side has this suite."""


def is_version(name: str) -> bool:
    return bool(_VERSION.fullmatch(name))


class Side(Ledger):
    """One snapshot, with what is worth reading only once.

    `tree` is None for the work tree. A version's `scope` is the selector that it is limited to.
    """

    def __init__(self, label: str, suite: Suite, scope: str | None = None) -> None:
        super().__init__(suite)
        self.label, self.scope = label, scope
        self.tree = suite.snapshot.name if isinstance(suite.snapshot, Tree) else None
        self.schemas = cache(partial(Schemas, suite))


def resolve(project: Project, names: list[str], staged: bool, direct: bool) -> tuple[Side, Side]:
    if len(names) == 1 and (span := re.fullmatch(r"(.*?)(\.{2,3})(?!/)(.*)", names[0])):
        names, direct = [span[1] or "HEAD", span[3] or "HEAD"], direct or span[2] == ".."
    if len(names) > 2:
        raise GoldenError("diff takes at most BASE and HEAD; to narrow it, add: --only SELECTOR")
    if staged and len(names) == 2:
        raise GoldenError("--staged takes the place of HEAD; give at most BASE")
    if len(names) == 2:
        head = _named(project, names[1])
    else:
        head = Side("the index", project.index()) if staged else Side("work tree", project.work_tree())
    base = _named(project, names[0]) if names else Side("HEAD", project.head())
    if len({side.scope.partition("/")[0] for side in (base, head) if side.scope}) > 1:
        raise GoldenError(f"{base.label} and {head.label} are versions of different rulesets")
    if names and not (direct or base.scope or head.scope):
        tip = head.tree if len(names) == 2 else project.repo.commit("HEAD")
        base = _fork_point(project, names[0], base, tip) if tip else base
    if not any(side.suite.has(layout.CONFIG) for side in (base, head)):
        raise NoSuite(
            f"neither {base.label} nor {head.label} has {layout.CONFIG}; start with: goldentool init"
        )
    return base, head


def _named(project: Project, name: str) -> Side:
    if version := _VERSION.fullmatch(name):
        suite, number = open_version(project, version[1], version[2])
        return Side(f"{version[1]}@v{number}", suite, version[1] + (version[3] or ""))
    if commit := project.repo.commit(name):
        return Side(name[:12] if name == commit else name, project.at(commit))
    ruleset = name.partition("/")[0]
    if name.startswith(layout.RULESETS) or ruleset in project.work_tree().ruleset_names():
        raise GoldenError(f"{name} is no commit or version; to narrow the diff, write: --only {name}")
    if re.search(r"[~^]|^[0-9a-f]{7,}$|^HEAD$", name):
        fetch = "git fetch --unshallow origin" if project.repo.is_shallow() else "git fetch origin"
        raise GoldenError(f"cannot find {name} in this clone; if it exists elsewhere, run: {fetch}")
    return Side(name, project.at(project.repo.require_commit(name)))


def _fork_point(project: Project, name: str, base: Side, tip: str) -> Side:
    assert base.tree
    fork = project.repo.merge_base(base.tree, tip)
    full_name = project.repo.maybe("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name)
    is_branch = name != "HEAD" and (full_name or "").startswith(("refs/heads/", "refs/remotes/"))
    # From a commit back to its ancestor, the merge base would compare the ancestor with itself.
    if fork == base.tree or (fork == tip and not is_branch):
        return base
    return Side(f"merge base with {base.label} ({fork[:8]})", project.at(fork))


def touched_paths(project: Project, base: Side, head: Side) -> list[str]:
    """For the work tree this may name a file whose content is the same."""
    assert base.tree
    repo = project.repo
    if head.tree:
        return repo.changed_paths(base.tree, head.tree)
    untracked = repo.paths("ls-files", "-z", "--others", "--exclude-standard")
    return sorted({*repo.changed_paths(base.tree, None), *untracked})
