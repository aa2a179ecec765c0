"""`run -v`, `-s` and `--pdb`."""

import codecs
import sys
from dataclasses import replace

from goldentool.cli import terminal
from goldentool.cli.reporting import is_for_the_eye
from goldentool.core.errors import GoldenError
from goldentool.core.plain import one_line, safe
from goldentool.runner.batch import BatchOptions
from goldentool.runner.selection import Selection


class _Prints:
    """A run's label goes above the first thing that it prints."""

    def __init__(self) -> None:
        self._label, self._is_mid_line = "", False
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def begin(self, label: str) -> None:
        self._label = label

    def echo(self, data: bytes) -> None:
        if self._label:
            terminal.show("\n" * self._is_mid_line + _heading(self._label))
        text = self._decoder.decode(data)
        self._label, self._is_mid_line = "", not text.endswith("\n")
        print(safe(text), end="", file=sys.stderr, flush=True)


def _heading(label: str) -> str:
    return terminal.paint_for(sys.stderr)(f"--- {one_line(label)}", "dim")


def inspected(
    options: BatchOptions, groups: list[Selection], verbose: bool, prints: bool, pdb: bool
) -> BatchOptions:
    debugging = options.debugging._replace(tracebacks=verbose)
    if not (prints or pdb):
        return replace(options, debugging=debugging)
    flag = "--pdb" if pdb else "-s"
    if options.outputs or (options.jobs or 1) > 1:
        raise GoldenError(
            f"{flag} runs the target, one fixture at a time, so it takes no --outputs or --jobs"
        )
    for group in () if is_for_the_eye("text") else groups:
        if private := next((s for s in group.subjects if group.suite.fixture(s).vault), None):
            raise GoldenError(
                f"{flag} could print what {private.label} has in the vault, so it needs a terminal"
            )
    targets = (group.suite.ruleset(group.ruleset).target for group in groups)
    if pdb and not any(target and target.kind.technique == "python" for target in targets):
        raise GoldenError(
            "--pdb stops in a `python` target, and none is selected; for a test, use pytest --pdb"
        )
    shown = _Prints()
    begin = (lambda label: terminal.show(_heading(label))) if pdb else shown.begin
    return replace(options, jobs=1, debugging=debugging._replace(pdb=pdb, echo=shown.echo, begin=begin))
