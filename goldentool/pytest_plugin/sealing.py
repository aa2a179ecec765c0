"""Sealing this process, and the programs that it starts, for as long as one test lasts."""

import inspect
import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import Any

import pytest

from goldentool.core.config import Config
from goldentool.providers.cloud_logins import dummy_logins
from goldentool.providers.endpoints import DUMMY_KEY, upstreams
from goldentool.pytest_plugin.connections import hang_up
from goldentool.pytest_plugin.threads import follower
from goldentool.pytest_plugin.watching import AFTER_FIXTURE
from goldentool.recording.inside import goldentool_seal
from goldentool.recording.seal import Seal


@contextmanager
def sealed(
    item: pytest.Item, environment: Mapping[str, str], config: Config, may_lack_keys: bool
) -> Iterator[None]:
    """`environment` is what a target's process would get.

    No address of the seal goes into `os.environ`: a client that read one would keep it after the test.
    """
    if "GOLDENTOOL_SEAL" not in environment:
        yield
        return
    named: dict[str, str] = {}
    with pytest.MonkeyPatch.context() as patch, _inherited(environment, patch):
        for upstream in upstreams(config).values():
            if (may_lack_keys or upstream.is_local) and not any(map(os.environ.get, upstream.key_env)):
                for name in upstream.key_env:
                    patch.setenv(name, DUMMY_KEY)
        for name in (dummy_logins().keys() & environment.keys()) - os.environ.keys():
            patch.setenv(name, environment[name])
        hang_up()
        goldentool_seal.install(environment["GOLDENTOOL_SEAL"])
        try:
            item.stash[AFTER_FIXTURE] = lambda: _name_endpoints(config, named)
            _name_endpoints(config, named)
            with follower.following(item.nodeid):
                yield
        finally:
            del item.stash[AFTER_FIXTURE]
            goldentool_seal.install(None)
            hang_up()


def _name_endpoints(config: Config, named: dict[str, str]) -> None:
    """Again after each fixture, which may have set an endpoint's variable."""
    urls = {name: upstream.url.rstrip("/") for name, upstream in upstreams(config).items()}
    if urls != named:
        named.update(urls)
        goldentool_seal.name_endpoints(dict(sorted(urls.items(), key=lambda pair: -len(pair[1]))))


@contextmanager
def _inherited(environment: Mapping[str, str], patch: pytest.MonkeyPatch) -> Iterator[None]:
    """`putenv` reaches child processes and libraries in C, and leaves `os.environ` as it is."""
    variables = {name: environment[name] for name in Seal.VARIABLES if name in environment}
    start = subprocess.Popen.__init__
    signature = inspect.signature(start)

    @wraps(start)
    def start_sealed(*args: Any, **keywords: Any) -> None:
        given = signature.bind(*args, **keywords)
        own = given.arguments.get("env")
        if own is not None and not getattr(goldentool_seal.this_thread, "outside", False):
            path = os.pathsep.join(filter(None, [variables["PYTHONPATH"], own.get("PYTHONPATH")]))
            given.arguments["env"] = {**own, **variables, "PYTHONPATH": path}
        start(*given.args, **given.kwargs)

    patch.setattr(subprocess.Popen, "__init__", start_sealed)
    for name, value in variables.items():
        os.putenv(name, value)
    try:
        yield
    finally:
        for name in variables:
            os.putenv(name, os.environ[name]) if name in os.environ else os.unsetenv(name)
