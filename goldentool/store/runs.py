"""Raw content, one folder a run. It is kept nowhere else, so deleting the folder ends it."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from goldentool.core.run import RawRun
from goldentool.store.project import Project

_DECODER = msgspec.json.Decoder(RawRun)


class Runs:
    def __init__(self, project: Project) -> None:
        self.folder = project.state_folder("runs")

    def ids(self) -> list[str]:
        return sorted(os.listdir(self.folder))

    def save(self, raw: RawRun, documents: Mapping[str, bytes] | None = None) -> None:
        folder = f"{self.folder}/{raw.id}"
        os.mkdir(folder)
        with open(f"{folder}/run.json", "wb", 2**13) as file:  # A size spares two system calls.
            file.write(msgspec.json.encode(raw))
        for name, data in (documents or {}).items():
            os.makedirs(f"{folder}/documents", exist_ok=True)
            Path(folder, "documents", name).write_bytes(data)

    def load(self, run: str) -> RawRun | None:
        """None if it was purged or erased, or cut short as it was written."""
        try:
            return _DECODER.decode(Path(self.folder, run, "run.json").read_bytes())
        except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
            return None

    def documents(self, run: str) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in sorted(Path(self.folder, run).glob("documents/*"))}

    def reject(self, run: str) -> None:
        Path(self.folder, run, "rejected").touch()

    def is_rejected(self, run: str) -> bool:
        return Path(self.folder, run, "rejected").exists()

    def accept(self, run: str) -> None:
        Path(self.folder, run, "accepted").touch()

    def is_accepted(self, run: str) -> bool:
        return Path(self.folder, run, "accepted").exists()

    def remove(self, runs: Iterable[str]) -> int:
        removed = 0
        for run in runs:
            if os.path.isdir(folder := f"{self.folder}/{run}"):
                shutil.rmtree(folder)
                removed += 1
        return removed
