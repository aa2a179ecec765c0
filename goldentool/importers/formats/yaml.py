"""A list of runs in YAML, or any other format's values written so."""

import re
from collections.abc import Iterator

from goldentool.importers.built_in import Entry, Reading
from goldentool.importers.cassette_tags import without_tags
from goldentool.importers.formats.json import JsonRuns
from goldentool.store.lines import document_lines
from goldentool.store.yaml.reading import parse_yaml

_START = re.compile(
    r"(?:\s*#.*\n)*\s*(?:---\s|-\s+[{\"'\w]|[\w$-]+:(?:[ \t]*\r?\n| [^,;\t|\n]*\n(?=\s*(?:-|\w+:))))"
)


class YamlRuns(JsonRuns, frozen=True):
    endings = (".yaml", ".yml")

    def recognises(self, head: str) -> bool:
        return bool(_START.match(head[:10_000]))

    def entries(self, lines: Iterator[str], reading: Reading) -> Iterator[Entry]:
        parts = document_lines(lines, reading.path)
        value = parse_yaml(without_tags("".join(parts)), reading.path)
        if not isinstance(value, list):
            return iter([] if value is None else [(1, "", value)])
        dashes = [(n, line.index("-")) for n, line in enumerate(parts, 1) if re.match(r" *-(\s|$)", line)]
        starts = [number for number, column in dashes if column == dashes[0][1]]
        starts = starts if len(starts) == len(value) else [1] * len(value)
        return ((starts[index], f"item {index + 1}: ", item) for index, item in enumerate(value))
