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
from goldentool.git.repo import Repo, outside_environment
from goldentool.git.snapshot import Objects

# The user's own hooks, reflogs and background packing stay out of the vault.
_SETTINGS = "core.hooksPath=/dev/null", "core.logAllRefUpdates=false", "gc.auto=0", "maintenance.auto=false"
_OPTIONS = [part for setting in _SETTINGS for part in ("-c", setting)]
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
        path = os.path.join(state, "vault.git")
        self._head, self._synced = Path(path, "HEAD"), Path(path, "synced")
        self._repo = Repo(state, outside_environment() | {"GIT_DIR": path}, *_OPTIONS, label="vault: git")
        self._objects = Objects(self._repo)

    def _create(self) -> None:
        if not self._head.is_file():
            os.makedirs(self._repo.root, 0o700, exist_ok=True)
            self._repo.git.init(quiet=True, bare=True, template="", object_format="sha1")

    def _store(self, kind: str, data: bytes) -> str:
        return str(self._repo.git.hash_object(w=True, t=kind, stdin=True, istream=data))

    @cached_property
    def refs(self) -> dict[str, str]:
        """Read without GitPython, like all that a run or a hook needs."""
        form = "--format=%(objectname) %(refname)"
        return _refs(self._repo.text("for-each-ref", form)) if self._head.is_file() else {}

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
            blob = self._store("blob", salt + data)
            listing += f"100644 blob {blob}\t{digests[name].partition(':')[2]}\n"
        commit = self._store("commit", _commit(self._repo.git.mktree(istream=listing.encode()), "content"))
        ref = f"refs/runs/{lineage[0]}"
        if not first or len(lineage) > 1 or ref in self.refs:
            ref = f"refs/derived/{'+'.join(lineage)}/{os.urandom(6).hex()}"
        self._repo.git.update_ref(ref, commit, "")
        self._changed()
        return digests

    def get(self, run: str, digest: str) -> bytes | None:
        for commit in self._by_run.get(run, []):
            blob = self._objects.read(f"{commit}:{digest.partition(':')[2]}", "the vault")
            if blob is not None and salted(blob[:_SALT_BYTES], blob[_SALT_BYTES:]) == digest:
                return blob[_SALT_BYTES:]
        return None

    def contents(self, ref: str) -> Iterator[bytes]:
        for line in self._repo.text("ls-tree", ref).splitlines():
            yield (self._objects.read(line.split()[2], "the vault") or b"")[_SALT_BYTES:]

    def erase(self, runs: Iterable[str]) -> int:
        """Destroy all that belongs to or derives from these runs. Safe to repeat."""
        self._create()
        runs = set(runs)
        self._store("tree", b"")
        self._store("commit", _TOMBSTONE)
        doomed = [ref for ref, oid in self.refs.items() if oid != TOMBSTONE and runs & set(runs_of(ref))]
        updates = [f"update refs/runs/{run} {TOMBSTONE}\n" for run in runs]
        updates += [f"delete {ref}\n" for ref in doomed if ref.startswith("refs/derived/")]
        self._repo.git.update_ref(stdin=True, istream="".join(updates).encode())
        self._changed()
        self._repo.git.repack(a=True, d=True, quiet=True)
        self._repo.git.prune(expire="now")
        return len(doomed)

    def remote_refs(self, url: str) -> dict[str, str]:
        self._create()
        # GitPython's own ls_remote refuses every remote helper, such as gcrypt::, and not only ext::.
        return _refs(self._repo.text("ls-remote", "--", url))

    def fetch(self, url: str, refs: list[str]) -> None:
        if refs:
            wanted = "".join(f"{ref}:{ref}\n" for ref in refs).encode()
            options = "--quiet", "--no-tags", "--no-write-fetch-head", "--stdin"
            self._repo.git.fetch(*options, "--", url, istream=wanted)
            self._changed()

    def push(self, url: str, refspecs: list[str]) -> None:
        for start in range(0, len(refspecs), 500):
            self._repo.git.push("--", url, *refspecs[start : start + 500], quiet=True)

    def note_synced(self, remote: Mapping[str, str]) -> None:
        self._synced.write_text("".join(f"{oid} {ref}\n" for ref, oid in remote.items()))

    def unpushed(self) -> list[str]:
        """The refs that the remote lacked at the last sync. This uses no network."""
        known = _refs(self._synced.read_text()) if self._synced.exists() else {}
        return [ref for ref, oid in self.refs.items() if known.get(ref) != oid]
