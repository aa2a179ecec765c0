"""Text for a terminal or a log, in which a user's words cannot act."""

import re
from collections.abc import Iterable, Sequence

# Control characters, and those that reorder or break a line.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# A CI runner takes these for its own commands: ::error:: at the start of a line, ##[error] anywhere.
_RUNNER_COMMAND = re.compile(r"^([^\S\n]*):(?=:)|##(?=\[|vso\[)", re.MULTILINE)
_LABEL = re.compile(r"[\w.-]+/[^\s:,]+(?=:? )")
_COLOURS = {"red": "31", "green": "32", "yellow": "33", "cyan": "36", "dim": "2", "bold": "1"}


def safe(text: str) -> str:
    """Line breaks and tabs stay."""
    text = _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)
    return _RUNNER_COMMAND.sub(lambda match: "##\\" if match[1] is None else match[1] + "\\:", text)


def one_line(text: str) -> str:
    return safe(text).replace("\n", "\\n")


def indented(text: str, spaces: int) -> str:
    """Every line but the first, which the caller has placed."""
    return safe(text).replace("\n", "\n" + " " * spaces)


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def some_of(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def said_once(lines: Iterable[str]) -> list[str]:
    """Three or more that say the same of different fixtures, whose labels they start with, become one."""
    groups: dict[str, list[str]] = {}
    for line in dict.fromkeys(lines):
        label = _LABEL.match(line)
        groups.setdefault(line[label.end() :] if label else line, []).append(label[0] if label else "")
    return [
        name + rest
        for rest, labels in groups.items()
        for name in (labels if len(labels) < 3 else [f"each of {some_of(sorted(labels), 3)}"])
    ]


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[:width]}… ({len(text) - width} more characters)"


def table(rows: Iterable[Sequence[str]]) -> str:
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


class Paint:
    """Colours text that is safe already, or leaves it as it is."""

    def __init__(self, enabled: bool = False) -> None:
        self.enabled = enabled

    def __call__(self, text: str, colour: str) -> str:
        return f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m" if self.enabled else text
