"""What an input format is."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from goldentool.core.outcome import Trace
from goldentool.core.registry import Technique


class Importer(Technique, frozen=True):
    """A way to read runs from a text file. A built-in one takes, by `endings`, the files that none claims."""

    endings: ClassVar[tuple[str, ...]] = ()

    def recognises(self, head: str) -> bool:
        """Whether a file that starts so is surely of this format. If never, `--as` has to name it."""
        return False

    def read(self, lines: Iterator[str], path: str) -> Iterable[Trace]:
        """Raises BadFile at a fault. `path` is for messages, and may be that of a .gz file, or <stdin>."""
        raise NotImplementedError("an importer needs the method read")
