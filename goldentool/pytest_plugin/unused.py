"""The goldens that no test uses, as far as a session's collection can tell."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest

from goldentool.core.errors import GoldenError
from goldentool.pytest_plugin.checkout import Checkout
from goldentool.pytest_plugin.naming import fixture_id, name_in_module
from goldentool.pytest_plugin.places import COLLECTED, FIXTURE_NAMES
from goldentool.targets.kinds.pytest import PytestModule


def _is_narrowed(config: pytest.Config) -> bool:
    options = ("keyword", "markexpr", "deselect", "lf", "stepwise", "maxfail")
    return any(getattr(config.option, name, None) for name in options) or any("::" in a for a in config.args)


def unused_goldens(config: pytest.Config, checkout: Checkout) -> Iterator[str]:
    """A module counts if it was collected, or if it is gone from a folder that was."""
    if _is_narrowed(config):
        return
    tests: dict[Path, list[pytest.Item]] = {}
    for item in config.stash.get(COLLECTED, []):
        tests.setdefault(item.path, []).append(item)
    modules = {path.resolve(): items for path, items in tests.items()}
    asked = {Path(os.path.realpath(config.invocation_params.dir / arg)) for arg in config.args}
    suite = checkout.suite
    for name in suite.ruleset_names():
        with suppress(GoldenError):  # `verify` reports a bad file.
            target = suite.ruleset(name).target
            if target and isinstance(target.kind, PytestModule):
                path = Path(checkout.project.root, target.kind.module).resolve()
                if path in modules or not (path.exists() or asked.isdisjoint(path.parents)):
                    users = (
                        i
                        for i in modules.get(path, [])
                        if FIXTURE_NAMES & set(getattr(i, "fixturenames", ()))
                    )
                    used = {fixture_id(name_in_module(item)) for item in users}
                    yield from (f"{name}/{each}" for each in suite.fixture_paths(name) if each not in used)
