"""The pytest plugin. pytest loads it everywhere, so the rest is imported only when a fixture is met."""

import argparse
import os
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from goldentool.pytest_plugin.places import COLLECTED, SERVER, is_asked_for, place_of, update_reason

if TYPE_CHECKING:
    from goldentool.pytest_plugin.comparisons import Golden


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("goldentool", "golden fixtures, which run when a path below golden/ is given")
    group.addoption(
        "--golden-live", action="store_true", help="Call the providers, in place of the recordings."
    )
    group.addoption("--golden-repeat", type=int, metavar="N", help="How many draws of each fixture.")
    group.addoption("--golden-outputs", metavar="FILE", help="Judge the runs in this file; call no target.")
    group.addoption("--golden-as", metavar="NAME", help="The format of that file.")
    group.addoption("--golden-map", action="append", default=[], metavar="FIELD=PATH", help="As --map.")
    group.addoption("--golden-ignore-part", action="append", default=[], help="As --ignore-part.")
    group.addoption("--golden-max-calls", type=int, metavar="N", help="Make no more live calls than this.")
    group.addoption("--golden-path", action="append", default=[], help=argparse.SUPPRESS)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser) -> Generator[None, object, object]:
    """This option comes last, so that a project or a plugin that has one of its name keeps it."""
    try:
        return (yield)
    finally:
        with suppress(ValueError, argparse.ArgumentError):
            parser.getgroup("goldentool").addoption(
                "--golden-update",
                dest="goldentool_update",
                metavar="REASON",
                help="Write the goldens of tests that use `golden`. What has no recording is sent for real.",
            )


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
    if (reason := update_reason(config)) is not None:
        if not reason.strip() or os.path.exists(reason.partition("::")[0]):
            raise pytest.UsageError(
                '--golden-update takes the reason for the change: --golden-update="REASON"'
            )
        if option.golden_live:
            raise pytest.UsageError(
                "--golden-update does not go with --golden-live; keep a live run with `goldentool review`, "
                "or record anew with `goldentool record --again`"
            )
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
    if update_reason(config):
        raise pytest.UsageError("--golden-update would write to the workers' own checkouts; use -n")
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


def pytest_itemcollected(item: pytest.Item) -> None:
    item.config.stash.setdefault(COLLECTED, []).append(item)


@pytest.fixture
def golden(request: pytest.FixtureRequest) -> object:
    """`assert value == golden` holds a value to the approved one, and replays the test's network."""
    try:
        return request.getfixturevalue("golden")  # Another plugin's, which this one would hide.
    except pytest.FixtureLookupError as error:
        if error.argname != "golden":
            raise
    return request.getfixturevalue("goldentool_golden")


@pytest.fixture
def goldentool_golden(request: pytest.FixtureRequest) -> "Iterator[Golden]":
    """goldentool's `golden`, for a project in which that name is taken."""
    from goldentool.core.errors import GoldenError
    from goldentool.pytest_plugin.comparisons import Golden
    from goldentool.pytest_plugin.in_process import InProcessRun
    from goldentool.pytest_plugin.watching import failure, watcher_of

    server: Any = request.config.pluginmanager.get_plugin(SERVER)
    try:
        run = server.start(request.node) if server else InProcessRun(request.node)
    except GoldenError as error:
        raise failure(str(error)) from None
    watcher_of(request.config).watch(request.node, run)
    with run.sealed():
        yield Golden(run.comparisons)


def _uses_golden(item: pytest.Item) -> bool:
    known = item._fixtureinfo.name2fixturedefs if isinstance(item, pytest.Function) else {}
    ours = [each.func.__module__ == __name__ or "golden" in each.argnames for each in known.get("golden", ())]
    return (bool(ours) and all(ours)) or "goldentool_golden" in known


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    """The seal is the first of the test's own fixtures, and so the last to be torn down."""
    if isinstance(item, pytest.Function) and _uses_golden(item):
        known, names = item._fixtureinfo.name2fixturedefs, item.fixturenames
        wider = [name for name in names if known.get(name) and known[name][-1].scope != "function"]
        item.fixturenames = list(dict.fromkeys([*wider, "goldentool_golden", *names]))


def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
    if not _uses_golden(item):
        return None
    from goldentool.pytest_plugin.watching import watcher_of

    watcher_of(item.config).run(item, nextitem)
    return True


class _Arrivals:
    """Under xdist the controller collects nothing, and first hears of a fixture from its report."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if "goldentool_news" in vars(report):
            from goldentool.pytest_plugin.keeper import keeper_of

            keeper_of(self._config).take(report)
