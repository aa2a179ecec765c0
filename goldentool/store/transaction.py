"""Changing several tracked files as one: the change ends up whole and staged, or not made at all."""

import errno
import fcntl
import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

import msgspec

from goldentool.core.digest import of_bytes
from goldentool.core.errors import GoldenError
from goldentool.core.log import debug
from goldentool.git.repo import Repo
from goldentool.git.snapshot import WorkTree

# Past this many, one flush of the whole system is sooner done than one of each.
_FEW_FILES = 200


class _Journal(msgspec.Struct):
    """For each path its old content and its new digest; None where there is no file."""

    files: dict[str, tuple[bytes | None, str | None]]
    stage: list[str]


_held: set[str] = set()


@contextmanager
def locked(state: str) -> Iterator[None]:
    """One writer at a time, across a clone's worktrees. The system frees the lock if its holder dies."""
    if state in _held:
        yield
        return
    os.makedirs(state, 0o700, exist_ok=True)
    with open(os.path.join(state, "lock"), "w") as lock:
        debug(__name__, "taking the lock in %s", state)
        fcntl.flock(lock, fcntl.LOCK_EX)
        _held.add(state)
        try:
            yield
        finally:
            _held.discard(state)


def _scratch(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".{os.path.basename(path)}.part")


def _flush(paths: Collection[str]) -> None:
    """Files or folders, to the disk."""
    if len(paths) > _FEW_FILES:
        os.sync()
        return
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some file systems cannot flush a folder.
                raise
        finally:
            os.close(descriptor)


def _replace(files: Mapping[str, bytes]) -> None:
    """Each is on the disk before it takes its name, so that not even a power cut shows a part of one."""
    try:
        for path, data in files.items():
            with open(_scratch(path), "wb") as file:
                file.write(data)
                with suppress(FileNotFoundError):
                    os.fchmod(file.fileno(), os.stat(path).st_mode)
        _flush(list(map(_scratch, files)))
        for path in files:
            os.replace(_scratch(path), path)
    except BaseException:
        for path in files:
            with suppress(OSError):
                os.unlink(_scratch(path))
        raise


def write_whole(path: str, data: bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    _replace({path: data})
    _flush([os.path.dirname(path)])


def _folders_of(repo: Repo, paths: Iterable[str]) -> list[str]:
    """Those that now list something new or no longer list something, or may."""
    folders = {""}
    for path in paths:
        while (path := os.path.dirname(path)) not in folders:
            folders.add(path)
    return [place for folder in folders if os.path.isdir(place := os.path.join(repo.root, folder))]


def _put(repo: Repo, changes: Mapping[str, bytes | None]) -> None:
    """Deletions go last: a change that is cut short then leaves too much, and never too little."""
    files = {os.path.join(repo.root, path): data for path, data in changes.items()}
    written = {path: data for path, data in files.items() if data is not None}
    for folder in dict.fromkeys(map(os.path.dirname, written)):
        os.makedirs(folder, exist_ok=True)
    _replace(written)
    for path in [path for path in files if path not in written]:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)
        with suppress(OSError):
            os.removedirs(os.path.dirname(path))
    _flush(_folders_of(repo, changes))


def stage(repo: Repo, paths: list[str], *options: str) -> None:
    """Make the index hold these paths as the work tree has them, all or none."""
    # Past a few hundred files, one pack is written many times sooner than as many loose objects.
    bulk = "core.bigFileThreshold=0" if len(paths) > 300 else None
    listing = b"".join(os.fsencode(repo.prefix + path) + b"\0" for path in sorted(paths))
    for attempts_left in range(10, -1, -1):
        try:
            repo.git(c=bulk).update_index(
                "--add", "--remove", "--replace", *options, "-z", "--stdin", istream=listing
            )
            return
        except GoldenError as error:
            # An editor's background `git status` holds the lock for a moment.
            if not attempts_left or "index.lock" not in str(error):
                raise
            time.sleep(0.1)


def commit(repo: Repo, journal: str, changes: Mapping[str, bytes | None], also_stage: list[str]) -> None:
    """Call it with the lock held."""
    tree = WorkTree(repo)
    files = {path: (tree.read(path), _digest(new)) for path, new in changes.items()}
    record = _Journal(files, [*changes, *also_stage])
    if not record.stage:
        return
    debug(__name__, "changing %d files, and staging %d", len(files), len(record.stage))
    try:
        os.makedirs(os.path.dirname(journal), exist_ok=True)
        write_whole(journal, msgspec.msgpack.encode(record))
        _put(repo, changes)
        stage(repo, record.stage)
    except BaseException as error:
        if not (isinstance(error, KeyboardInterrupt) and _finish(repo, record)):
            _undo(repo, record)
        with suppress(FileNotFoundError):
            os.unlink(journal)
        if isinstance(error, OSError | GoldenError):
            raise GoldenError(f"{error}\nNothing was changed.") from None
        raise
    os.unlink(journal)


def _digest(data: bytes | None) -> str | None:
    return None if data is None else of_bytes(data)


def _written(repo: Repo, record: _Journal) -> set[str]:
    tree = WorkTree(repo)
    return {path for path, (_, new) in record.files.items() if _digest(tree.read(path)) == new}


def _finish(repo: Repo, record: _Journal) -> bool:
    """If every file is written, git may have staged them already, so the way out is forward."""
    if len(_written(repo, record)) < len(record.files):
        return False
    stage(repo, record.stage)
    return True


def _undo(repo: Repo, record: _Journal) -> None:
    # Only a file that holds what was written is put back: any other has been edited since.
    written = _written(repo, record)
    debug(__name__, "putting back %d files", len(written))
    made, olds = dict[str, bytes | None](), dict[str, bytes | None]()
    for path, (old, _) in record.files.items():
        target = os.path.join(repo.root, path)
        with suppress(OSError):
            os.unlink(_scratch(target))
        if path in written or (old is None and not os.path.lexists(target)):
            (made if old is None else olds)[path] = old
    _put(repo, made)
    _put(repo, olds)


def recover(repo: Repo, journal: str) -> None:
    """Settle the change of a command that was killed. Call it with the lock held."""
    try:
        with open(journal, "rb") as file:
            record = msgspec.msgpack.decode(file.read(), type=_Journal)
    except FileNotFoundError:
        return
    debug(__name__, "settling the change of a command that was killed")
    if not _finish(repo, record):
        _undo(repo, record)
    os.unlink(journal)
