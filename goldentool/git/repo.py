"""Git's plumbing. The hook's quick path imports this, so it imports next to nothing."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from goldentool.core.errors import GoldenError
from goldentool.git.log import log_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from goldentool.git.porcelain import Porcelain

# What a hook inherits, and what would point a child's git at the wrong repository.
_REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_DIR GIT_GRAFT_FILE GIT_IMPLICIT_WORK_TREE "
    "GIT_INDEX_FILE GIT_NAMESPACE GIT_OBJECT_DIRECTORY GIT_PREFIX GIT_QUARANTINE_PATH GIT_SHALLOW_FILE "
    "GIT_WORK_TREE"
)
_NAMES = "--name-only", "--no-renames", "-z"


def outside_environment() -> dict[str, str]:
    """The environment for a target, or for git in another repository."""
    hidden = _REPOSITORY_VARIABLES.split()
    return {name: value for name, value in os.environ.items() if name not in hidden}


def split_paths(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


class Repo:
    """`options` go before every command. `label` is what a message calls this git.

    git runs at the `top`. `root` is the folder `prefix` below it, where the methods' paths start.
    """

    def __init__(
        self, top: str, env: dict[str, str] | None = None, *options: str, label: str = "git", prefix: str = ""
    ) -> None:
        self.top, self.prefix, self._env, self._label = top, prefix, env, label
        self.root = os.path.join(top, prefix[:-1]) if prefix else top
        # The folder goes to git itself: GitPython would expand a $ in its name.
        self._program = "git", "-C", top, "--no-replace-objects", *options
        # A weak reference to the look-up of the git that reads objects, which spares starting another.
        self.look_up: Callable[[], Callable[[str], str | None] | None] = lambda: None

    @cached_property
    def git(self) -> "Porcelain":
        """For commands that change something or reach a remote."""
        from goldentool.git.porcelain import Porcelain

        return Porcelain(self._program, self._env, self._label)

    def attempt(self, *args: str) -> subprocess.CompletedProcess[bytes]:
        command, started = [*self._program, "--literal-pathspecs", *args], time.perf_counter()
        try:
            done = subprocess.run(command, env=self._env, input=b"", capture_output=True)
        except FileNotFoundError as error:
            raise GoldenError(f"cannot run git: {error.filename} was not found") from None
        log_command(args, started, done.returncode)
        return done

    def start(self, *args: str) -> subprocess.Popen[bytes]:
        command, started = [*self._program, "--literal-pathspecs", *args], time.perf_counter()
        process = subprocess.Popen(command, env=self._env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        log_command(args, started, None)
        return process

    def run(self, *args: str) -> bytes:
        done = self.attempt(*args)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip()
            raise GoldenError(f"{self._label} {args[0]} failed: {cause}")
        return done.stdout

    def text(self, *args: str) -> str:
        return os.fsdecode(self.run(*args)).removesuffix("\n")

    def maybe(self, *args: str) -> str | None:
        done = self.attempt(*args)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def outer(self, places: Iterable[str]) -> list[str]:
        """Pathspecs for git. No place stands for all of the root."""
        return [self.prefix + place for place in places] or ([self.prefix] if self.prefix else [])

    def inner(self, paths: Iterable[str]) -> list[str]:
        """Those of git's paths that are below the root."""
        return [path.removeprefix(self.prefix) for path in paths if path.startswith(self.prefix)]

    def paths(self, *args: str, places: Iterable[str] = ()) -> list[str]:
        """What a command lists with -z, at or below these places."""
        return self.inner(split_paths(self.run(*args, "--", *self.outer(places))))

    def commit(self, revision: str) -> str | None:
        if revision.replace("_", "").replace("/", "").isalnum() and (look_up := self.look_up()):
            return look_up(revision)
        return self.maybe("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def require_commit(self, revision: str) -> str:
        if commit := self.commit(revision):
            return commit
        if "~" in revision or "^" in revision:
            raise self._lacks_history(f"cannot find {revision}")
        branch = revision.removeprefix("origin/")
        deepen = " --unshallow" if self.is_shallow() else ""
        raise GoldenError(
            f"cannot find {revision} in this clone; if it is a branch, fetch it with: git fetch{deepen} "
            f"origin +refs/heads/{branch}:refs/remotes/origin/{branch}, and name it as origin/{branch}"
        )

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", older, newer).returncode == 0

    def merge_base(self, a: str, b: str) -> str:
        if base := self.maybe("merge-base", a, b):
            return base
        raise self._lacks_history(f"{a[:12]} and {b[:12]} have no common ancestor")

    def _lacks_history(self, what: str) -> GoldenError:
        fetch = "; fetch the history with: git fetch --unshallow origin" if self.is_shallow() else ""
        return GoldenError(f"{what} in this clone{fetch}")

    @cached_property
    def empty_tree(self) -> str:
        return self.text("hash-object", "-t", "tree", "--stdin")

    def staged_paths(self) -> list[str]:
        command = ("diff-index", "--cached", "--ita-invisible-in-index", *_NAMES)
        done = self.attempt(*command, "HEAD", "--")
        return (
            self.paths(*command, self.empty_tree) if done.returncode else self.inner(split_paths(done.stdout))
        )

    def changed_paths(
        self, old: str, new: str | None, *options: str, places: Sequence[str] = ()
    ) -> list[str]:
        """From one tree to another, or to the work tree's tracked files, where a touched one may count."""
        command = ("diff-tree", "-r", old, new) if new else ("diff-index", "--ignore-submodules", old)
        return self.paths(command[0], *_NAMES, *options, *command[1:], places=places)

    def commits(self, tip: str, places: Sequence[str], *options: str) -> list[str]:
        return self.text("rev-list", *options, tip, "--", *self.outer(places)).split()

    def _status(self, folders: Sequence[str], untracked: str) -> list[tuple[str, str]]:
        options = ("--porcelain", "-z", "--no-renames", f"--untracked-files={untracked}")
        listing = self.run("--no-optional-locks", "status", *options, "--", *self.outer(folders))
        return [(line[:2], line[3:].removeprefix(self.prefix)) for line in split_paths(listing)]

    def unstaged_paths(self, *folders: str) -> list[str]:
        return [path for state, path in self._status(folders, "all") if state[1] != " "]

    def dirty_paths(self, *folders: str, untracked: str = "all") -> list[str]:
        """What differs between HEAD, the index and the work tree; with `untracked="no"`, in tracked files."""
        return list(dict.fromkeys(path for _, path in self._status(folders, untracked)))

    def branch_tips(self, branch: str, newest_only: bool = True) -> list[str]:
        """The commits of a branch here and on its remote, less those that another of them contains.

        A contributor's fork has a branch of that name too, and what it holds is not yet trusted.
        """
        local = f"refs/heads/{branch}"
        form = "--format=%(refname) %(objectname) %(upstream)"
        listing = self.text("for-each-ref", form, local, f"refs/remotes/*/{branch}").splitlines()
        refs = {name: rest for name, *rest in map(str.split, listing) if name.endswith(f"/{branch}")}
        remotes = (f"refs/remotes/{remote}/{branch}" for remote in ("origin", "upstream"))
        own = [name for name in (local, *refs.get(local, [])[1:], *remotes) if name in refs]
        tips = list(dict.fromkeys(refs[name][0] for name in own or refs))
        if len(tips) < 2 or not newest_only:
            return tips
        newest = self.text("merge-base", "--independent", *tips).split()
        return [tip for tip in tips if tip in newest]

    def merged_tree(self, base: str, head: str) -> tuple[str, list[str]]:
        """The tree that merging `head` into `base` gives, and the paths that conflict."""
        if self.merge_base(base, head) == base:
            return head, []
        done = self.attempt("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, head)
        if done.returncode not in (0, 1) or not done.stdout:
            cause = done.stderr.decode(errors="replace").strip()
            raise GoldenError(f"git merge-tree failed (git 2.38 or later is needed): {cause}")
        tree, *conflicts = split_paths(done.stdout)
        return tree, self.inner(filter(None, conflicts))
