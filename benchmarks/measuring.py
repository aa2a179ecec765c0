"""Timing whole commands in scratch repositories, and counting wrong verdicts."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

ENV = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | {
    "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
    "GIT_CONFIG_GLOBAL": os.devnull,
}


class Score(NamedTuple):
    alarms: int
    good: int
    caught: int
    bad: int

    @classmethod
    def of(cls, flags: Iterable[tuple[bool, bool | None]]) -> "Score":
        """From whether each case is good, and whether it was flagged. None is an error, wrong either way."""
        cases = list(flags)
        good, bad = ([flag for is_good, flag in cases if is_good == label] for label in (True, False))
        return cls(sum(flag is not False for flag in good), len(good), bad.count(True), len(bad))

    @property
    def balanced(self) -> float:
        return (1 - self.alarms / self.good + self.caught / self.bad) / 2

    def __str__(self) -> str:
        alarms, caught = self.alarms / self.good, self.caught / self.bad
        return f"{alarms:.1%} ({self.alarms}/{self.good}) | {caught:.1%} ({self.caught}/{self.bad})"


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure(
    folder: Path, *argv: object, codes: tuple[int, ...] = (0,), env: dict[str, str] | None = None
) -> Measured:
    """Wall time from start to exit, and the peak memory of the largest process."""
    # A child inherits its parent's peak, so a fresh, small process is the one that starts and waits.
    waiter = (
        "import os, sys, time; t = time.perf_counter(); "
        "pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ); "
        "_, s, u = os.wait4(pid, 0); "
        "print('\\n', time.perf_counter() - t, u.ru_maxrss, os.waitstatus_to_exitcode(s))"
    )
    with tempfile.TemporaryFile() as log:
        command = [sys.executable, "-S", "-c", waiter, *map(str, argv)]
        subprocess.run(
            command, cwd=folder, env=ENV | (env or {}), stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        log.seek(max(0, log.tell() - 2**24))
        output, _, last = log.read().decode(errors="replace").rstrip().rpartition("\n")
    seconds, kilobytes, code = last.split()
    if int(code) not in codes:
        raise SystemExit(f"{argv} exited with {code}:\n{output[-3000:]}")
    return Measured(float(seconds), int(kilobytes) / 1024, output)


def side_by_side(times: int, *contenders: Callable[[], Measured]) -> list[Measured]:
    """The best of each. They take turns, so that a slow minute of the machine's is slow for all."""
    return list(map(min, zip(*([once() for once in contenders] for _ in range(times)), strict=True)))


def new_repository(folder: Path) -> Path:
    folder.mkdir(parents=True)
    measure(folder, "git", "init", "-q", "-b", "main")
    for key, value in (("user.name", "Benchmark"), ("user.email", "benchmark@example.com"), ("gc.auto", "0")):
        measure(folder, "git", "config", key, value)
    measure(folder, "goldentool", "init", "--no-hooks")
    return folder


def commit(folder: Path) -> None:
    measure(folder, "git", "commit", "-q", "--no-verify", "-am", "change")
