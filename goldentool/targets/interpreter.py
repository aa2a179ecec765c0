"""A process of the project's own interpreter, in which its functions are called."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

import msgspec

from goldentool.core import layout, python_values
from goldentool.core.errors import NoVerdict, TargetCrash
from goldentool.core.values import Json
from goldentool.store.json_values import parse_line
from goldentool.targets.processes import Bounds, Child, crash_of
from goldentool.targets.target import Site


@cache
def _source(python: str) -> str:
    """That interpreter need not have goldentool, so the worker and its converters are handed to it."""
    files = (
        Path(python_values.__file__),
        *map(Path(__file__).with_name, ("arguments.py", "forking.py", "worker.py")),
    )
    if os.path.isabs(python) and os.path.realpath(python) == os.path.realpath(sys.executable):
        # This one is sure to see our files, and their bytecode saves it a fifth of its start.
        lines = (f"exec(_Loader('worker', {str(file)!r}).get_code('worker'))\n" for file in files)
        return "from importlib.machinery import SourceFileLoader as _Loader\n" + "".join(lines)
    return "".join(f"exec({file.read_text(encoding='utf-8')!r})\n" for file in files)


def interpreter(root: str, chosen: str | None) -> str:
    if chosen:
        return os.path.join(root, chosen) if "/" in chosen else chosen
    homes = (os.environ.get("VIRTUAL_ENV"), os.path.join(root, ".venv"), os.environ.get("CONDA_PREFIX"))
    candidates = (os.path.join(home, "bin", "python") for home in homes if home)
    return next(filter(os.path.exists, candidates), sys.executable)


class Worker(AbstractContextManager["Worker"]):
    """It lives from run to run, so that imports are paid once, and is replaced when it dies."""

    def __init__(
        self,
        site: Site,
        env: dict[str, str],
        program: Sequence[str] = (),
        fork: Callable[[], Child | None] | None = None,
    ) -> None:
        self._processes, self._env, self._fork = site.processes, env, fork
        python = interpreter(site.root, site.settings.interpreter if site.ruleset.target else None)
        self._argv = [python, *(program or ["-c", _source(python), layout.folder(site.folder.ruleset)])]
        self._child: Child | None = None
        self._ruleset, self._may_stop = site.folder.ruleset, site.processes.debugging.pdb and not program

    def _start(self) -> Child:
        if self._fork and (child := self._fork()):
            return child
        lent = [os.dup(0), os.dup(2)] if self._may_stop else []
        try:
            told = {"GOLDENTOOL_PDB": " ".join(map(str, lent))} if lent else {}
            return self._processes.start(self._argv, self._env | told, lent)
        finally:
            list(map(os.close, lent))

    @property
    def is_running(self) -> bool:
        return self._child is not None and not self._child.has_ended

    def ask(self, message: dict[str, Json], bounds: Bounds) -> dict[str, Json]:
        name, debugging = message["function"], self._processes.debugging
        if debugging.imports is not None:
            message = message | {"imports": True}
        if self._child and self._child.has_ended:
            self.close(patience=0)  # It died after its last answer, which is no fault of this run.
        child = self._child = self._child or self._start()
        try:
            line = child.exchange(msgspec.json.encode(message) + b"\n", bounds)
        except NoVerdict as error:
            self.close(patience=0)
            raise NoVerdict(f"{name} {error}") from None
        if not line.endswith(b"\n"):
            self._child = None
            child.kill_all()
            raise crash_of(name, child.stop(), child.log)
        try:
            answer: dict[str, Json] = parse_line(line.decode())
        except ValueError as error:
            raise NoVerdict(f"{name} returned what JSON cannot hold: {error}") from None
        if debugging.imports is not None:
            debugging.imports.setdefault(self._ruleset, set()).update(answer.get("imports", ()))
        if "error" in answer:
            said = f"{name} {answer['error']}"
            said += f"\n{answer['traceback']}" if debugging.tracebacks and "traceback" in answer else ""
            raise TargetCrash(said, answer["crash"]) if "crash" in answer else NoVerdict(said)
        return answer

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self, patience: float = 2) -> None:
        if self._child:
            self._child.stop(patience=patience)
            self._child = None
