"""What a session asks for, and where in a golden/ folder, told without importing the rest of goldentool."""

import os
from pathlib import Path
from typing import NamedTuple

import pytest

SERVER = "goldentool-server"  # the plugin of a process that is a `pytest` target
FIXTURE_NAMES = {"golden", "goldentool_golden"}
COLLECTED = pytest.StashKey[list[pytest.Item]]()  # before any is deselected
_ASKED = pytest.StashKey[frozenset[Path]]()
_ARCHIVES = ("audit", "documents", "recordings", "tombstones", "versions")


class Place(NamedTuple):
    """`parts` are those below `root`/golden."""

    root: Path
    parts: tuple[str, ...]

    @property
    def _area(self) -> str | None:
        return self.parts[2] if len(self.parts) > 2 and self.parts[0] == "rulesets" else None

    @property
    def holds_fixtures(self) -> bool:
        return self._area == "fixtures"

    @property
    def is_archive(self) -> bool:
        """A document that is named like a test is data, and must not be imported."""
        return self._area in _ARCHIVES


def place_of(path: Path) -> Place | None:
    parts = path.parts
    for depth, part in enumerate(parts):
        if part == "golden" and Path(*parts[: depth + 1], "goldentool.yaml").is_file():
            return Place(Path(*parts[:depth]), parts[depth + 1 :])
    return None


def is_asked_for(path: Path, config: pytest.Config) -> bool:
    """Fixtures run targets and set-ups, so only an argument or a testpath within golden/ brings them in."""
    if _ASKED not in config.stash:
        folder = config.invocation_params.dir
        given = (Path(os.path.abspath(folder / arg.partition("::")[0])) for arg in config.args)
        config.stash[_ASKED] = frozenset(filter(place_of, given))
    return not config.stash[_ASKED].isdisjoint((path, *path.parents))


def update_reason(config: pytest.Config) -> str | None:
    """None too in a project that has a `--golden-update` of its own."""
    return getattr(config.option, "goldentool_update", None)
