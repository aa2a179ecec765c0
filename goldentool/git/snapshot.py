"""One way to read files, whether from the work tree, the index, a commit or a tag."""

import errno
import os
import re
import subprocess
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple, Protocol, TypeAlias

from goldentool.core.errors import BadFile, GoldenError
from goldentool.core.layout import ROOT
from goldentool.core.limits import FILE_BYTES
from goldentool.git.repo import Repo, split_paths

_LINK = f"is a symbolic link; {ROOT}/ holds only real files"
_OUTSIDE = "leads outside the repository"
_TOO_LARGE = f"is over the limit of {FILE_BYTES >> 20} MiB for one file"
_FEW_FILES = 300
_KEPT_OBJECTS, _KEPT_BYTES = 1000, 2**14

# Each file's mode and object id, by its path.
_Listing: TypeAlias = dict[str, tuple[str, str]]


class Snapshot(Protocol):
    """Paths are relative to the project's root."""

    def files(self, *places: str) -> list[str]:
        """The files at or below these places."""

    def folders(self, parent: str) -> list[str]:
        """The names of the folders in one folder."""

    def names(self, parent: str) -> list[str]:
        """The names of the files and folders in one folder."""

    def read(self, path: str) -> bytes | None: ...


def _within(paths: Iterable[str], places: Iterable[str]) -> Iterator[str]:
    wanted = set(places)
    for path in paths:
        place = path
        while place and place not in wanted:
            place = place.rpartition("/")[0]
        if place:
            yield path


def _pathspec(places: tuple[str, ...]) -> tuple[str, ...]:
    """Git tries every pathspec on every path, so past a few it is quicker to list their common folder."""
    return places if len(places) <= 200 else (os.path.commonpath(places) or ".",)


class WorkTree:
    """With `hide_ignored`, untracked files that .gitignore names are not listed."""

    def __init__(self, repo: Repo, hide_ignored: bool = True) -> None:
        self._repo = repo
        self._root = os.path.realpath(repo.root) + "/"
        self._hide_ignored = hide_ignored
        self._real_folders = {""}
        self._shown: set[str] = set()  # git is asked once about a file that it does not ignore

    def files(self, *places: str) -> list[str]:
        found: list[str] = []
        for place in places:
            self._walk(place, found)
        if self._hide_ignored and not self._shown.issuperset(found):
            ignored = set(
                self._repo.paths("ls-files", "-z", "-oi", "--exclude-standard", places=_pathspec(places))
            )
            found = [path for path in found if path not in ignored]
            self._shown.update(found)
        return sorted(set(found))

    def _walk(self, place: str, found: list[str]) -> None:
        try:
            with os.scandir(self._root + place) as listing:
                entries = [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in listing]
        except (NotADirectoryError, FileNotFoundError):
            if os.path.lexists(self._root + place):
                found.append(place)
            return
        self.require_real_folder(place)
        for name, is_folder in entries:
            if is_folder:
                self._walk(f"{place}/{name}", found)
            else:
                found.append(f"{place}/{name}")

    def folders(self, parent: str) -> list[str]:
        if not os.path.isdir(self._root + parent):
            return []
        return sorted(entry.name for entry in os.scandir(self._root + parent) if entry.is_dir())

    def names(self, parent: str) -> list[str]:
        return sorted(os.listdir(self._root + parent)) if os.path.isdir(self._root + parent) else []

    def require_real_folder(self, folder: str) -> None:
        if folder not in self._real_folders:
            self.require_real_folder(folder.rpartition("/")[0])
            if os.path.islink(self._root + folder):
                raise BadFile(folder, _LINK)
            self._real_folders.add(folder)

    def read(self, path: str) -> bytes | None:
        target = self._root + path
        if path.startswith(ROOT + "/") and "/../" not in path:
            self.require_real_folder(path.rpartition("/")[0])
        else:
            target = os.path.realpath(target)
            if not target.startswith(self._root) or "/.git/" in target[len(self._root) - 1 :]:
                raise BadFile(path, _OUTSIDE)
        try:
            descriptor = os.open(target, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                size = os.fstat(descriptor).st_size
                if size > FILE_BYTES:
                    raise BadFile(path, _TOO_LARGE)
                return os.read(descriptor, size + 1)
            finally:
                os.close(descriptor)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
        except OSError as error:
            raise BadFile(path, _LINK if error.errno == errno.ELOOP else str(error.strerror)) from None


class GitObject(NamedTuple):
    oid: str
    kind: str
    data: bytes


class _Entry(NamedTuple):
    mode: str
    name: str
    oid: str


def _entries(tree: GitObject) -> Iterator[_Entry]:
    for mode, name, oid in re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree.oid) // 2), tree.data):
        yield _Entry(mode.decode(), os.fsdecode(name), oid.hex())


def _listing(output: bytes, prefix: str) -> _Listing:
    rows = (line.partition("\t") for line in split_paths(output))
    return {path.removeprefix(prefix): (details[:6], details.rpartition(" ")[2]) for details, _, path in rows}


class Objects:
    """One `git cat-file --batch`, for all the objects that a command reads."""

    def __init__(self, repo: Repo) -> None:
        self.repo, repo.look_up = repo, weakref.WeakMethod(self.commit)
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._few: dict[str, _Listing | None] = {}
        self._folders: dict[str, _Listing | None] = {}
        self._blobs: dict[str, bytes] = {}

    def few_files(self, tree: str) -> _Listing | None:
        """All of golden/ in a tree, if that is small. It costs little more on a large one."""
        if tree not in self._few:
            self._few[tree] = None
            with suppress(RecursionError, BadFile):  # Folders that are very deep or large are left to git.
                self._few[tree] = self._ours(f"{tree}^{{tree}}", *self.repo.prefix.split("/")[:-1])
        return self._few[tree]

    def _ours(self, tree: str, *way: str) -> _Listing | None:
        """Step by step, since git would follow a link on the way."""
        if (folder := self.find(tree, "a folder")) is None:
            return None
        found = [entry for entry in _entries(folder) if entry.name == (way[0] if way else ROOT)]
        if not way:
            return self._listed(found)
        return self._ours(found[0].oid, *way[1:]) if found and found[0].mode == "40000" else {}

    def _listed(self, entries: Iterable[_Entry]) -> _Listing | None:
        """None past a few files. The trees of one change share nearly all their folders."""
        found: _Listing = {}
        for mode, name, oid in entries:
            if mode != "40000":
                found[name] = mode, oid
            elif (below := self._folder(oid)) is None:
                return None
            else:
                found |= {f"{name}/{path}": file for path, file in below.items()}
            if len(found) > _FEW_FILES:
                return None
        return found

    def _folder(self, oid: str) -> _Listing | None:
        if oid not in self._folders:
            folder = self.find(oid, "a folder")
            is_small = folder and len(folder.data) < _FEW_FILES * 300
            self._folders[oid] = self._listed(_entries(folder)) if folder and is_small else None
        return self._folders[oid]

    def read(self, name: str, label: str) -> bytes | None:
        found = self.find(name, label)
        return found.data if found and found.kind == "blob" else None

    def commit(self, revision: str) -> str | None:
        found = self.find(f"{revision}^{{commit}}", revision)
        return found.oid if found else None

    def blob(self, oid: str, label: str) -> bytes | None:
        """The sides of a change have most files in common, and each is read for several ends."""
        data = self._blobs.get(oid) or self.read(oid, label)
        if data and len(data) < _KEPT_BYTES and len(self._blobs) < _KEPT_OBJECTS:
            self._blobs[oid] = data
        return data

    def find(self, name: str, label: str) -> GitObject | None:
        """`label` is what a message calls it."""
        if "\n" in name:
            raise BadFile(repr(label), "a name cannot hold a line break")
        with self._lock:
            if self._process is None:
                self._process = self.repo.start("cat-file", "--batch", "--follow-symlinks")
                weakref.finalize(self, _stop, self._process)
            questions, answers = self._process.stdin, self._process.stdout
            assert questions and answers
            # If git has died there is no answer. A broken pipe would be taken for stdout's, and go untold.
            with suppress(BrokenPipeError):
                questions.write(os.fsencode(name) + b"\n")
                questions.flush()
            header = answers.readline().split()
            if not header:
                raise GoldenError(f"git could not read {label}")
            if header[-1] in (b"missing", b"ambiguous"):
                return None
            if int(header[-1]) > FILE_BYTES:
                _stop(self._process)
                self._process = None
                raise BadFile(label, _TOO_LARGE)
            data = answers.read(int(header[-1]) + 1)[:-1]
        if header[0] == b"symlink":
            raise BadFile(label, _OUTSIDE)
        return GitObject(header[0].decode(), header[-2].decode(), data)


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.communicate()


class Tree:
    """A commit or a tree object."""

    def __init__(self, objects: Objects, name: str) -> None:
        self._objects = objects
        self.name = name
        self._blobs: _Listing = {}

    @property
    def is_small(self) -> bool:
        return self._objects.few_files(self.name) is not None

    def _list(self, *places: str, recursive: bool = False) -> _Listing:
        command = "ls-tree", "-rz" if recursive else "-z", "--full-tree", self.name, "--"
        repo = self._objects.repo
        return _listing(repo.run(*command, *repo.outer(places)), repo.prefix)

    def _known(self, *places: str) -> _Listing | None:
        """One git process answers every question about a small tree."""
        are_ours = all(place.partition("/")[0] == ROOT for place in places)
        return self._objects.few_files(self.name) if are_ours else None

    def files(self, *places: str) -> list[str]:
        if not places:
            return []
        if (listed := self._known(*places)) is None:
            listed = self._list(*_pathspec(places), recursive=True)
        found = list(_within(listed, places))
        self._blobs |= {path: listed[path] for path in found}
        return found

    def _entries(self, parent: str) -> dict[str, bool]:
        """Each name in one folder, and whether it is a folder or a submodule."""
        prefix = parent + "/"
        if (listed := self._known(parent)) is None:
            listed = self._list(prefix)
        entries = {}
        for path, (mode, _) in listed.items():
            if path.startswith(prefix):
                name, slash, _ = path.removeprefix(prefix).partition("/")
                entries[name] = bool(slash) or mode in ("040000", "160000")
        return entries

    def folders(self, parent: str) -> list[str]:
        return [name for name, is_folder in self._entries(parent).items() if is_folder]

    def names(self, parent: str) -> list[str]:
        return list(self._entries(parent))

    def read(self, path: str) -> bytes | None:
        if path not in self._blobs:
            return self._objects.read(f"{self.name}:{self._objects.repo.prefix}{path}", path)
        mode, name = self._blobs[path]
        if mode in ("120000", "160000"):
            raise BadFile(path, _LINK if mode == "120000" else "is a submodule, which cannot be checked")
        data = self._objects.blob(name, path)
        if data is None:
            raise GoldenError(f"{path}: its object {name} is missing from this clone; fetch it first")
        return data


class Overlay:
    """Another snapshot, with changes that are not written yet. None stands for a deleted file."""

    def __init__(self, below: Snapshot, changes: Mapping[str, bytes | None]) -> None:
        self._below, self._changes = below, changes

    def files(self, *places: str) -> list[str]:
        listed = {*self._below.files(*places), *_within(self._changes, places)}
        return sorted(path for path in listed if self._changes.get(path, b"") is not None)

    def folders(self, parent: str) -> list[str]:
        new = (path.removeprefix(parent + "/").partition("/") for path in _within(self._changes, [parent]))
        return sorted({*self._below.folders(parent), *(name for name, slash, _ in new if slash)})

    def names(self, parent: str) -> list[str]:
        below = (path.removeprefix(parent + "/") for path in self.files(parent) if path != parent)
        return sorted({path.partition("/")[0] for path in below})

    def read(self, path: str) -> bytes | None:
        return self._changes[path] if path in self._changes else self._below.read(path)
