"""A suite in the user's repository, and goldentool's untracked state for it inside the git directory."""

import os
import re
from contextlib import suppress
from functools import cached_property

from goldentool.core import layout
from goldentool.core.errors import GoldenError
from goldentool.git.repo import Repo
from goldentool.git.snapshot import Objects, Tree, WorkTree
from goldentool.store import transaction
from goldentool.store.suite import Suite


def marks_a_suite(config: bytes | None) -> bool:
    """A golden/ in a subfolder counts only if it says so: one that was copied there may be a test's data.

    It is not parsed, so that a fault elsewhere in the file cannot hide the suite from the guard.
    """
    return bool(
        config and re.search(rb"""(?:\A|[\r\n])[^#\r\n]*\bsubfolder["']?\s*:\s*(?i:true)\b""", config)
    )


def is_suite_folder(prefix: str) -> bool:
    """One suite is never inside another's golden/."""
    return {layout.ROOT, "", ".", ".."}.isdisjoint(prefix.split("/")[:-1])


class Project:
    """One suite. Its `root` is the repository's `top`, or the folder `prefix` below that, which ends in /."""

    def __init__(
        self, folder: str = ".", env: dict[str, str] | None = None, allow_bare: bool = False
    ) -> None:
        options = ("--path-format=absolute", "--git-dir", "--git-common-dir", "--show-toplevel")
        done = Repo(folder, env).attempt("rev-parse", *options)
        places = os.fsdecode(done.stdout).splitlines()
        if len(places) < (2 if allow_bare else 3):
            cause = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise GoldenError(f"goldentool works inside a git repository: {cause}")
        self.git_dir, self.common_dir = places[:2]
        self.top, self.is_bare, self._env = folder if allow_bare else places[2], allow_bare, env
        self._enter("" if allow_bare else self._suite_around(folder))

    def _enter(self, prefix: str) -> None:
        self.prefix, self.tags = prefix, layout.tags_of(prefix)
        self.repo = Repo(self.top, self._env, prefix=prefix)
        self.root, self.objects = self.repo.root, Objects(self.repo)
        own = f"goldentool@{layout.suite_name(prefix)}" if prefix else "goldentool"
        self.state = os.path.join(self.common_dir, own)
        self.journal = os.path.join(self.git_dir, own, "journal")

    def prefix_of(self, folder: str) -> str:
        below = os.path.relpath(os.path.realpath(folder), self.top)
        return "" if below.partition("/")[0] in (".", "..") else f"{below}/"

    def _suite_around(self, folder: str) -> str:
        prefix = self.prefix_of(folder)
        while prefix:
            with suppress(OSError), open(os.path.join(self.top, prefix, layout.CONFIG), "rb") as file:
                if is_suite_folder(prefix) and marks_a_suite(file.read()):
                    break
            prefix = prefix[: prefix.rfind("/", 0, -1) + 1]
        return prefix

    def within(self, prefix: str) -> "Project":
        """Another suite of the same repository; "" is the top's."""
        if prefix == self.prefix:
            return self
        other = object.__new__(Project)
        other.git_dir, other.common_dir = self.git_dir, self.common_dir
        other.top, other.is_bare, other._env = self.top, self.is_bare, self._env
        other._enter(prefix)
        return other

    def way_in(self) -> str | None:
        """Where the user has to go for a command to mean this suite. A hook is told where they stand."""
        if self.is_bare:
            return self.prefix[:-1] or None
        here = os.path.join(self.top, below) if (below := os.environ.get("GIT_PREFIX")) else os.getcwd()
        return None if self._suite_around(here) == self.prefix else os.path.relpath(self.root, here)

    def tag_name(self, ruleset: str, version: layout.VersionNumber) -> str:
        return f"{self.tags}{ruleset}/v{version}"

    @classmethod
    def open(cls, folder: str = ".") -> "Project":
        """For commands, which first settle any change that was killed half-way. Hooks write nothing."""
        project = cls(folder)
        if os.path.exists(project.journal):
            with transaction.locked(project.state):
                transaction.recover(project.repo, project.journal)
        return project

    def work_tree(self, hide_ignored: bool = True) -> Suite:
        return Suite(WorkTree(self.repo, hide_ignored))

    def index(self) -> Suite:
        """The index as it would be committed, whatever its format and whichever GIT_INDEX_FILE names."""
        return self.at(self.repo.text("write-tree"))

    def at(self, tree: str | None) -> Suite:
        """A commit or tree by its object id; None is a repository with no commit."""
        return Suite(Tree(self.objects, tree or self.repo.empty_tree))

    def head(self) -> Suite:
        return self.at(self.objects.commit("HEAD"))

    def relative(self, path: str) -> str:
        """A path that the user typed, from the project's root."""
        return os.path.relpath(os.path.realpath(path), self.root)

    def state_folder(self, *parts: str) -> str:
        os.makedirs(self.state, 0o700, exist_ok=True)
        path = os.path.join(self.state, *parts)
        os.makedirs(path, exist_ok=True)
        return path

    @cached_property
    def secret(self) -> bytes:
        """This clone's key for placeholders."""
        path = os.path.join(self.state_folder(), "secret")
        if not os.path.exists(path):
            with transaction.locked(self.state):
                if not os.path.exists(path):
                    transaction.write_whole(path, os.urandom(32))
        with open(path, "rb") as file:
            return file.read()
