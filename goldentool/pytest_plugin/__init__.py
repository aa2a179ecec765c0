"""The pytest plugin. pytest loads it everywhere, so the rest is imported only when a fixture is met."""

import argparse
import os
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pytest

from goldentool.pytest_plugin.places import is_asked_for, place_of


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("goldentool", "golden fixtures, which run when a path below golden/ is given")
    group.addoption(
        "--golden-live", action="store_true", help="Call the providers, in place of the recordings."
    )
    group.addoption("--golden-repeat", type=int, metavar="N", help="How many draws of each fixture.")
    group.addoption("--golden-outputs", metavar="FILE", help="Judge the runs in this file; call no target.")
    group.addoption("--golden-as", metavar="NAME", help="The format of that file.")
    group.addoption("--golden-max-calls", type=int, metavar="N", help="Make no more live calls than this.")
    group.addoption("--golden-path", action="append", default=[], help=argparse.SUPPRESS)


def pytest_configure(config: pytest.Config) -> None:
    option = config.option
    config.addinivalue_line("markers", "golden: a goldentool fixture")
    if option.golden_repeat is not None and option.golden_repeat < 1:
        raise pytest.UsageError("--golden-repeat is 1 or more")
    if option.golden_max_calls is not None and option.golden_max_calls < 0:
        raise pytest.UsageError("--golden-max-calls is 0 or more")
    if option.golden_repeat and option.golden_outputs:
        raise pytest.UsageError(
            "--golden-repeat does not go with --golden-outputs: lines with the same id are the draws"
        )
    if option.golden_outputs == "-":
        raise pytest.UsageError("--golden-outputs takes a file: pytest keeps standard input for itself")
    if option.golden_path:
        given = config.args if config.args_source is pytest.Config.ArgsSource.ARGS else []
        config.args = [*given, *option.golden_path]
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Arrivals(config), "goldentool-arrivals")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config: pytest.Config, specs: list[Any]) -> None:
    """xdist refuses a path for a worker that has its own checkout, so ours go as an option."""
    if config.option.rsyncdir or config.getini("rsyncdirs") or all(s.popen and not s.chdir for s in specs):
        return
    called = config.invocation_params
    args = [str(arg) for arg in called.args]
    for index, arg in enumerate(args):
        path, mark, name = arg.partition("::")
        if arg in config.args and args[index - 1 : index] not in (["-k"], ["-m"]):
            place = Path(os.path.abspath(called.dir / path))
            if place.exists() and place_of(place):
                args[index] = f"--golden-path={os.path.relpath(place, called.dir)}{mark}{name}"
    config.invocation_params = replace(called, args=tuple(args))


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    place = place_of(collection_path)
    if place is None:
        return None
    if place.is_archive:
        return True
    # A ruleset or a folder of fixtures may well be named build or dist.
    passed_over = any(fnmatch(collection_path.name, glob) for glob in config.getini("norecursedirs"))
    ignored = [Path(os.path.abspath(path)) for path in config.getoption("ignore") or ()]
    if passed_over and collection_path.name[0] != "." and collection_path not in ignored:
        return False if is_asked_for(collection_path, config) else None
    return None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    place = place_of(file_path)
    if not (place and place.holds_fixtures and is_asked_for(file_path, parent.config)):
        return None
    from goldentool.pytest_plugin.nodes import collector

    return collector(parent, file_path, place)


class _Arrivals:
    """Under xdist the controller collects nothing, and first hears of a fixture from its report."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if "goldentool" in vars(report):
            from goldentool.pytest_plugin.keeper import keeper_of

            keeper_of(self._config).take(report)
