"""git's three-way merge, of files that are in no tree."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from goldentool.git.repo import Repo

Files = Mapping[str, bytes]


def merged(repo: Repo, ours: Files, base: Files, theirs: Files) -> Files | None:
    """Ours, with the change from the base to theirs. None if they conflict."""
    result = {}
    for path in {*ours, *base, *theirs}:
        mine, old, other = ours.get(path), base.get(path), theirs.get(path)
        if other in (old, mine) or mine == old:
            data = other if mine == old else mine
        elif mine is None or old is None or other is None or (data := _text(repo, mine, old, other)) is None:
            return None
        if data is not None:
            result[path] = data
    return result


def _text(repo: Repo, *sides: bytes) -> bytes | None:
    with tempfile.TemporaryDirectory(prefix="goldentool-") as folder:
        files = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for file, data in zip(files, sides, strict=True):
            file.write_bytes(data)
        done = repo.attempt("merge-file", "--stdout", *map(str, files))
    return None if done.returncode else done.stdout
