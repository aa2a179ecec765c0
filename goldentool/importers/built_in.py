"""What a built-in format is. Its file is parsed into values first, and the first value tells the format."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from goldentool.core.accounting import Account
from goldentool.core.errors import BadFile
from goldentool.core.outcome import Trace
from goldentool.core.values import Json
from goldentool.importers.importer import Importer
from goldentool.importers.mapping import FieldMap
from goldentool.store.json_values import read_values

# A value with its line and, inside a list, words that say which item it is.
Entry: TypeAlias = tuple[int, str, Json]


class Reading(NamedTuple):
    """`path` is for messages."""

    path: str
    account: Account
    maps: tuple[FieldMap, ...] = ()


class BuiltInFormat(Importer, frozen=True):
    def entries(self, lines: Iterator[str], reading: Reading) -> Iterator[Entry]:
        return read_values(lines, reading.path)

    def claims(self, value: dict[str, Json]) -> bool:
        """Whether a file that starts with this value is of this format."""
        return False

    def runs(self, entries: Iterator[Entry], reading: Reading) -> Iterator[Trace]:
        for line, where, value in entries:
            try:
                yield from self.runs_in(value, line, reading.account)
            except ValueError as error:
                raise BadFile(reading.path, f"{where}{error}", line) from None

    def runs_in(self, value: Json, line: int, account: Account) -> Iterator[Trace]:
        """For a format whose values stand alone. Raises ValueError."""
        raise NotImplementedError

    def read(self, lines: Iterator[str], path: str) -> Iterator[Trace]:
        reading = Reading(path, Account())
        return self.runs(self.entries(lines, reading), reading)
