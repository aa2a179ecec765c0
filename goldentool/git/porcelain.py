"""Staging, tags, configuration and remotes, through GitPython. It is slow to import: hooks stay off it.

Only its commands are used, and not its `Repo`, which reads git's files for itself: that index goes stale and
fails on version 4, those objects fail under SHA-256, and that configuration lacks what the environment sets.
"""

import os
import time
from collections.abc import Mapping, Sequence
from subprocess import PIPE

from git import Git

from goldentool.core.errors import GoldenError
from goldentool.git.log import log_command


class Porcelain(Git):
    """`tag("v1", sign=True)` runs `git tag --sign v1`, and gives its output. `istream` takes bytes."""

    def __init__(self, program: Sequence[str], env: Mapping[str, str] | None, label: str) -> None:
        super().__init__()
        self._program, self._env, self._label = program, env, label

    def execute(self, command: Sequence[str], istream: bytes = b"") -> str:  # type: ignore[override]
        arguments, started = command[1:], time.perf_counter()
        env = os.environ if self._env is None else self._env
        # GitPython can only add to this process's environment, and forces the C locale on the user's hooks.
        unset = [f"-u{name}" for name in (*os.environ, "LANGUAGE", "LC_ALL") if name not in env]
        argv = ["/usr/bin/env", *unset, *self._program, *arguments]
        process = super().execute(argv, istream=PIPE, env=env, as_process=True)
        output, errors = process.communicate(istream)
        log_command(arguments, started, process.returncode)
        if process.returncode:
            name = next(word for word in arguments if word[0] != "-" and "=" not in word)
            raise GoldenError(f"{self._label} {name} failed: {errors.decode(errors='replace').strip()}")
        return os.fsdecode(output).removesuffix("\n")

    def setting(self, name: str) -> str:
        """Empty if it is not set."""
        return str(self.config(name, get=True, default=""))
