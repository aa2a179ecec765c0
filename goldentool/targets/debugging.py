"""What a developer asked to see of the targets' processes."""

from collections.abc import Callable
from typing import NamedTuple


class Debugging(NamedTuple):
    """`echo` is given what they print, and `begin` each run's label. With `pdb` they get the terminal.

    `imports`, if it is there, gains the project's modules that each ruleset's Python workers have loaded.
    """

    tracebacks: bool = False
    pdb: bool = False
    echo: Callable[[bytes], None] | None = None
    begin: Callable[[str], None] = lambda label: None
    imports: dict[str, set[str]] | None = None

    @property
    def environment(self) -> dict[str, str]:
        return {"PYTHONUNBUFFERED": "1"} if self.echo else {}
