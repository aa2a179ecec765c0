"""The vault: a separate bare repository for content that must stay erasable.

Every ref is one parentless commit and never moves, except to the tombstone:

    refs/runs/RUN                  what was saved from a run
    refs/derived/RUN+RUN…/NONCE    what was made later from these runs, such as a new recording

A blob is named by its salted digest, and holds the salt and then the content.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from goldentool.core.digest import salted
from goldentool.core.errors import GoldenError
from goldentool.git.repo import Repo, outside_environment
from goldentool.git.snapshot import Objects

_SALT_BYTES = 32
_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


def _commit(tree: str, message: str) -> bytes:
    who = "goldentool <goldentool@localhost> 1000000000 +0000"
    return f"tree {tree}\nauthor {who}\ncommitter {who}\n\n{message}\n".encode()


# The same commit in every vault, so that a listing of refs shows what is erased before anything is fetched.
_TOMBSTONE = _commit(_EMPTY_TREE, "erased")
TOMBSTONE = hashlib.sha1(b"commit %d\0" % len(_TOMBSTONE) + _TOMBSTONE).hexdigest()


def runs_of(ref: str) -> list[str]:
    return ref.split("/")[2].split("+")


def _refs(listing: str) -> dict[str, str]:
    pairs = (line.split() for line in listing.splitlines())
    return {ref: oid for oid, ref in pairs if ref.startswith(("refs/runs/", "refs/derived/"))}


def erased_in(refs: Mapping[str, str]) -> set[str]:
    return {runs_of(ref)[0] for ref, oid in refs.items() if oid == TOMBSTONE}


class Vault:
    def __init__(self, state: str) -> None:
        self.path = os.path.join(state, "vault.git")
        self._state = state
        self._synced = Path(self.path, "synced")

    @cached_property
    def _repo(self) -> Repo:
        return Repo(self._state, outside_environment() | {"GIT_DIR": self.path})

    @cached_property
    def _objects(self) -> Objects:
        return Objects(self._repo)

    @property
    def exists(self) -> bool:
        return os.path.isfile(os.path.join(self.path, "HEAD"))

    def _create(self) -> None:
        if not self.exists:
            os.makedirs(self._state, 0o700, exist_ok=True)
            self._repo.run("init", "-q", "--bare", "--template=", "--object-format=sha1")

    def _git(self, *args: str, input: bytes = b"") -> str:
        """The user's own hooks, reflogs and background packing stay out of the vault."""
        settings = (
            "core.hooksPath=/dev/null",
            "core.logAllRefUpdates=false",
            "gc.auto=0",
            "maintenance.auto=false",
        )
        done = self._repo.attempt(*(part for item in settings for part in ("-c", item)), *args, input=input)
        if done.returncode:
            raise GoldenError(f"vault: git {args[0]} failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode().strip()

    @cached_property
    def refs(self) -> dict[str, str]:
        return _refs(self._git("for-each-ref", "--format=%(objectname) %(refname)")) if self.exists else {}

    def _changed(self) -> None:
        for name in ("refs", "_by_run"):
            self.__dict__.pop(name, None)

    @cached_property
    def _by_run(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for ref, oid in self.refs.items():
            found.setdefault(runs_of(ref)[0], []).append(oid)
        return found

    def put(self, lineage: Sequence[str], parts: Mapping[str, bytes], first: bool = False) -> dict[str, str]:
        """Store the parts, and return the salted digest of each. `first` is for a run's own content."""
        self._create()
        digests, listing = {}, ""
        for name, data in parts.items():
            salt = os.urandom(_SALT_BYTES)
            digests[name] = salted(salt, data)
            blob = self._git("hash-object", "-w", "--stdin", input=salt + data)
            listing += f"100644 blob {blob}\t{digests[name].partition(':')[2]}\n"
        tree = self._git("mktree", input=listing.encode())
        commit = self._git("hash-object", "-w", "-t", "commit", "--stdin", input=_commit(tree, "content"))
        ref = f"refs/runs/{lineage[0]}"
        if not first or len(lineage) > 1 or ref in self.refs:
            ref = f"refs/derived/{'+'.join(lineage)}/{os.urandom(6).hex()}"
        self._git("update-ref", ref, commit, "")
        self._changed()
        return digests

    def get(self, run: str, digest: str) -> bytes | None:
        for commit in self._by_run.get(run, []):
            blob = self._objects.read(f"{commit}:{digest.partition(':')[2]}", "the vault")
            if blob is not None and salted(blob[:_SALT_BYTES], blob[_SALT_BYTES:]) == digest:
                return blob[_SALT_BYTES:]
        return None

    def contents(self, ref: str) -> Iterator[bytes]:
        for line in self._git("ls-tree", ref).splitlines():
            yield (self._objects.read(line.split()[2], "the vault") or b"")[_SALT_BYTES:]

    def erase(self, runs: Iterable[str]) -> int:
        """Destroy all that belongs to or derives from these runs. Safe to repeat."""
        self._create()
        runs = set(runs)
        self._git("hash-object", "-w", "-t", "tree", "--stdin")
        self._git("hash-object", "-w", "-t", "commit", "--stdin", input=_TOMBSTONE)
        doomed = [ref for ref, oid in self.refs.items() if oid != TOMBSTONE and runs & set(runs_of(ref))]
        updates = [f"update refs/runs/{run} {TOMBSTONE}\n" for run in runs]
        updates += [f"delete {ref}\n" for ref in doomed if ref.startswith("refs/derived/")]
        self._git("update-ref", "--stdin", input="".join(updates).encode())
        self._changed()
        self._git("repack", "-a", "-d", "-q")
        self._git("prune", "--expire=now")
        return len(doomed)

    def remote_refs(self, url: str) -> dict[str, str]:
        self._create()
        return _refs(self._git("ls-remote", "--", url))

    def fetch(self, url: str, refs: list[str]) -> None:
        if refs:
            wanted = "".join(f"{ref}:{ref}\n" for ref in refs).encode()
            self._git("fetch", "-q", "--no-tags", "--no-write-fetch-head", "--stdin", "--", url, input=wanted)
            self._changed()

    def push(self, url: str, refspecs: list[str]) -> None:
        for start in range(0, len(refspecs), 500):
            self._git("push", "-q", "--", url, *refspecs[start : start + 500])

    def note_synced(self, remote: Mapping[str, str]) -> None:
        self._synced.write_text("".join(f"{oid} {ref}\n" for ref, oid in remote.items()))

    def unpushed(self) -> list[str]:
        """The refs that the remote lacked at the last sync. This uses no network."""
        known = _refs(self._synced.read_text()) if self._synced.exists() else {}
        return [ref for ref, oid in self.refs.items() if known.get(ref) != oid]
