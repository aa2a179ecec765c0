"""Where a test's golden lives: one ruleset for each module, and one fixture for each test."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from goldentool.core import layout
from goldentool.core.errors import BadName, GoldenError
from goldentool.core.layout import Subject
from goldentool.core.names import require_id, require_ruleset_name


class Home(NamedTuple):
    """`module` is a path from `root`, and `test` is the rest of the node id."""

    root: Path
    module: str
    test: str

    @property
    def subject(self) -> Subject:
        return Subject(ruleset_name(self.module), fixture_id(self.test))


def home_of(item: pytest.Item) -> Home:
    path = item.path.resolve()
    for root in path.parents:
        if (root / layout.CONFIG).is_file():
            return Home(root, path.relative_to(root).as_posix(), name_in_module(item))
        if (root / ".git").exists():
            break
    raise GoldenError(
        f"`golden` keeps its values in golden/ at the root of the git repository, and {path.name} has "
        f"no {layout.CONFIG} above it; start with: goldentool init"
    )


def name_in_module(item: pytest.Item) -> str:
    """Not from the node id, to which xdist may add a group."""
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return "::".join([*classes, item.name])


def _digested(name: str, whole: str) -> str:
    """A name that lost something on its way to a file is kept apart from others by a digest."""
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("_-")[:80].rstrip("-") or "test"
    return f"{stem}-{hashlib.sha256(whole.encode(errors='backslashreplace')).hexdigest()[:8]}"


def ruleset_name(module: str) -> str:
    stem = module.removesuffix(".py")
    try:
        require_ruleset_name(name := stem.replace("/", "."))
    except BadName:
        return _digested(stem, module)
    return _digested(stem, module) if "." in stem else name


def fixture_id(test: str) -> str:
    function, mark, parameters = test.removesuffix("]").partition("[")
    name = function.replace("::", ".") + (mark and f"-{parameters}")
    # Capitals are usual in a class's name. Elsewhere, two tests may differ in nothing else.
    own = function.rpartition("::")[2] + parameters
    if re.fullmatch(r"[a-z0-9_.-]+", own) and name.isascii() and len(name) <= 100:
        try:
            require_id(name)
        except BadName:
            return _digested(name, test)
        return name
    return _digested(name, test)
