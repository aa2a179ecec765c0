"""Raw content, which is kept nowhere else.

runs/MINUTE/runs.jsonl   the runs whose ids start with that minute, one a line
runs/RUN/                a run's documents and marks, if it has any; in the first release, its run.json too

A pack has a folder of its own so that the first release, too, destroys it when it purges or erases.
"""

import fcntl
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import msgspec

from goldentool.core.run import RawRun
from goldentool.store.project import Project
from goldentool.store.transaction import write_whole

_DECODER = msgspec.json.Decoder(RawRun)
_MINUTE = re.compile(r"\d{8}T\d{4}")
_LINE = re.compile(rb'\n(\{"id":"([\w-]+)"[^\n]*)')


def packed(raw: RawRun) -> bytes:
    """The line break comes first, so that a line that was cut short spoils no other."""
    return b"\n" + msgspec.json.encode(raw)


def _minute(run: str) -> str:
    return run[:13]


def _lines(pack: str, *_version: int) -> dict[str, bytes]:
    return {run.decode(): line for line, run in _LINE.findall(Path(pack).read_bytes())}


class Runs:
    def __init__(self, project: Project) -> None:
        self._folder = project.state_folder("runs")
        self._lines = lru_cache(maxsize=4)(_lines)

    def _pack(self, minute: str) -> str:
        return f"{self._folder}/{minute}/runs.jsonl"

    def _of_minute(self, minute: str) -> dict[str, bytes]:
        with suppress(FileNotFoundError):
            if _MINUTE.fullmatch(minute):
                state = os.stat(pack := self._pack(minute))
                return self._lines(pack, state.st_ino, state.st_size, state.st_mtime_ns)
        return {}

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Not the suite's lock, which a command holds while it waits for its user."""
        folder = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)

    def ids(self) -> list[str]:
        names = os.listdir(self._folder)
        return sorted(
            {r for name in names for r in (self._of_minute(name) if _MINUTE.fullmatch(name) else [name])}
        )

    def save(self, lines: Mapping[str, bytes]) -> None:
        """Each run's id, with what `packed` made of it."""
        with self._writing():
            for minute, runs in groupby(sorted(lines), _minute):
                os.makedirs(f"{self._folder}/{minute}", exist_ok=True)
                with open(self._pack(minute), "ab") as pack:
                    pack.write(b"".join(map(lines.__getitem__, runs)))

    def save_documents(self, run: str, documents: Mapping[str, bytes]) -> None:
        for name, data in documents.items():
            os.makedirs(f"{self._folder}/{run}/documents", exist_ok=True)
            Path(self._folder, run, "documents", name).write_bytes(data)

    def stored(self, run: str) -> bytes:
        """As much of it as there is."""
        try:
            return self._of_minute(_minute(run)).get(run) or Path(self._folder, run, "run.json").read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return b""

    def load(self, run: str) -> RawRun | None:
        """None if it was purged or erased, or cut short as it was written."""
        try:
            return _DECODER.decode(self.stored(run))
        except msgspec.DecodeError:
            return None

    def documents(self, run: str) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in sorted(Path(self._folder, run).glob("documents/*"))}

    def _mark(self, run: str, mark: str) -> None:
        if self.stored(run):
            Path(self._folder, run).mkdir(exist_ok=True)
            Path(self._folder, run, mark).touch()

    def reject(self, run: str) -> None:
        self._mark(run, "rejected")

    def is_rejected(self, run: str) -> bool:
        return Path(self._folder, run, "rejected").exists()

    def accept(self, run: str) -> None:
        self._mark(run, "accepted")

    def is_accepted(self, run: str) -> bool:
        return Path(self._folder, run, "accepted").exists()

    def remove(self, runs: Iterable[str]) -> int:
        """A pack is written again without them, and without whatever else in it is no run's line."""
        wanted = set(runs)
        with self._writing():
            removed = wanted.intersection(os.listdir(self._folder))
            for run in removed:
                shutil.rmtree(f"{self._folder}/{run}")
            for minute in set(map(_minute, wanted)):
                lines = self._of_minute(minute)
                if gone := wanted.intersection(lines):
                    if kept := [b"\n" + line for run, line in lines.items() if run not in gone]:
                        write_whole(self._pack(minute), b"".join(kept))
                    else:
                        shutil.rmtree(f"{self._folder}/{minute}")
                    removed |= gone
        return len(removed)
