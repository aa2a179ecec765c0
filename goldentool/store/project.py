"""The user's repository, and goldentool's untracked state inside its git directory."""

import os
from functools import cached_property

from goldentool.core.errors import GoldenError
from goldentool.git.repo import Repo
from goldentool.git.snapshot import Objects, Tree, WorkTree
from goldentool.store import transaction
from goldentool.store.suite import Suite


class Project:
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
        self.root = folder if allow_bare else places[2]
        self.is_bare = allow_bare
        self.repo = Repo(self.root, env)
        self.objects = Objects(self.repo)
        self.state = os.path.join(self.common_dir, "goldentool")
        self.journal = os.path.join(self.git_dir, "goldentool", "journal")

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
        return Suite(Tree(self.objects, tree or self.repo.empty_tree()))

    def head(self) -> Suite:
        found = self.objects.find("HEAD^{commit}", "HEAD")
        return self.at(found.oid if found else None)

    def relative(self, path: str) -> str:
        """A path that the user typed, from the repository's root."""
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
