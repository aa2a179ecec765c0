"""The values of a JSON file: one a line, the items of an array, or objects spread over lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain

import msgspec

from goldentool.core.errors import BadFile
from goldentool.core.limits import NESTING
from goldentool.core.paths import format_path
from goldentool.core.values import Json, NotJson, parse_json
from goldentool.store.lines import document_lines

_SPACE = re.compile(r"[ \t\r\n]*")
_SCANNER = json.JSONDecoder()


def read_values(lines: Iterator[str], path: str) -> Iterator[tuple[int, str, Json]]:
    """Each value with its line and, inside an array, words that say which item it is."""
    first = True
    for number, line in enumerate(lines, 1):
        # Files that were joined with `cat` keep their byte order marks.
        text = line.rstrip().removeprefix("\ufeff")
        if not text:
            continue
        try:
            value = parse_line(text)
        except ValueError as error:
            if not _opens_document(text, error, first):
                raise _fault(error, path, number) from None
            yield from _document(_join(chain([text + "\n"], lines), path, number), path, number)
            return
        if type(value) is list:
            yield from ((number, f"item {item}: ", each) for item, each in enumerate(value, 1))
        else:
            first = False
            yield number, "", value


def parse_line(text: str) -> Json:
    # msgspec is several times faster than the strict parser, but takes any depth and the last of two equal
    # keys. Few brackets rule out the first. A dropped key shows as a colon lost, unless an escape hides it.
    if text.count("{") + text.count("[") <= NESTING and "\\u003a" not in text and "\\u003A" not in text:
        try:
            value = msgspec.json.decode(text)
        except ValueError:
            return parse_json(text)
        if msgspec.json.encode(value).count(b":") == text.count(":"):
            return value
    return parse_json(text)


def _opens_document(text: str, error: ValueError, first: bool) -> bool:
    if text.lstrip().startswith("["):
        return True
    return first and isinstance(error, json.JSONDecodeError) and error.pos == len(text)


def _join(lines: Iterator[str], path: str, number: int) -> str:
    return "\n".join(line.rstrip("\r\n") for line in document_lines(lines, path, number))


def _document(text: str, path: str, first_line: int) -> Iterator[tuple[int, str, Json]]:
    line, counted = first_line, 0
    try:
        for extent, item in _extents(text):
            line, counted = line + text.count("\n", counted, extent.start), extent.start
            where = f"item {item}: " if item else ""
            try:
                value = parse_line(text[extent])
            except ValueError as error:
                raise _fault(error, path, line, where) from None
            yield line, where, value
    except ValueError as error:
        raise _fault(error, path, first_line) from None
    except RecursionError:
        raise BadFile(path, f"nested more than {NESTING} levels deep", line) from None


def _extents(text: str) -> Iterator[tuple[slice, int]]:
    """Where each value lies, and its number if it is an array's item."""

    def skip(position: int) -> int:
        space = _SPACE.match(text, position)
        return space.end() if space else position

    at = skip(0)
    while at < len(text):
        if text[at] != "[":
            end = _SCANNER.raw_decode(text, at)[1]
            yield slice(at, end), 0
            at = skip(end)
            continue
        at, item = skip(at + 1), 0
        while not text.startswith("]", at):
            if item:
                if not text.startswith(",", at):
                    raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
                at = skip(at + 1)
            end, item = _SCANNER.raw_decode(text, at)[1], item + 1
            yield slice(at, end), item
            at = skip(end)
        at = skip(at + 1)


def _fault(error: ValueError, path: str, line: int, where: str = "") -> BadFile:
    if isinstance(error, json.JSONDecodeError):
        cause = f"not JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        if error.lineno > 1:
            cause += f" (reading on from line {line})"
        return BadFile(path, cause, line + error.lineno - 1)
    if isinstance(error, NotJson) and error.location:
        where += f"{format_path(error.location[:8])}: "
    return BadFile(path, f"{where}{error}", line)
