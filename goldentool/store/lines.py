"""The lines of an input, decoded one at a time."""

import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, cast

from goldentool.core.errors import BadFile
from goldentool.core.limits import DOCUMENT_LINES, FILE_BYTES

# A small zipped file can hold thousands of millions of line breaks.
_BLANK_LINE_COST = 500


def name_of(path: str) -> str:
    return "<stdin>" if path == "-" else path


def first_bytes(path: str) -> bytes:
    """None of a pipe's, since that would use them up."""
    if path == "-" or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return b""
    with open(path, "rb") as file:
        return file.read(16)


def is_binary(path: str) -> bool:
    """Parquet, PDF, SQLite and the like. Text in another encoding has a message of its own."""
    marks = (
        b"PAR1",
        b"%PDF",
        b"SQLite format",
        b"\x89PNG",
        b"\xd0\xcf\x11\xe0",
        b"ARROW1",
        b"\x80\x04",
        b"\x80\x05",
    )
    return first_bytes(path).startswith(marks)


def read_lines(path: str) -> Iterator[str]:
    name = name_of(path)
    try:
        with ExitStack() as opened:
            stream = sys.stdin.buffer if path == "-" else opened.enter_context(open(path, "rb"))
            if path.lower().endswith(".gz"):
                import gzip

                stream = cast(IO[bytes], opened.enter_context(gzip.open(stream)))
            yield from decode_lines(stream, name)
    except (OSError, EOFError, zlib.error) as error:
        raise BadFile(name, f"cannot be read: {getattr(error, 'strerror', None) or error}") from None


def decode_lines(stream: IO[bytes], name: str) -> Iterator[str]:
    """Lines with their endings as they are."""
    # Bad bytes are let through as surrogates, so that the fault is reported on its own line.
    text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
    number = blank = 0
    try:
        while line := text.readline(FILE_BYTES + 1):
            number += 1
            if len(line) > FILE_BYTES:
                raise BadFile(name, f"the line is over {FILE_BYTES >> 20} MiB; write one run a line", number)
            blank = blank + len(line) + _BLANK_LINE_COST if line.isspace() else 0
            if blank > FILE_BYTES:
                raise BadFile(name, "it goes on with nothing but blank lines", number)
            if not line.isascii():
                line.encode()
            yield line
    except UnicodeError:
        raise BadFile(name, "not UTF-8; save the file as UTF-8", number) from None
    finally:
        if not stream.closed:
            text.detach()


def opening(lines: Iterator[str], name: str, noun: str) -> list[str]:
    """Takes the lines up to the first that is not blank."""
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            return head
    raise BadFile(name, f"it is empty, so it holds no {noun}")


def first_lines(lines: Iterator[str], most: int) -> list[str]:
    """Takes so many, or fewer if they are very long."""
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) == most or size > FILE_BYTES // 16:
            break
    return head


def document_lines(lines: Iterator[str], name: str, number: int = 1) -> list[str]:
    """All that are left, for a document that has to be parsed whole. It starts on line `number`."""
    taken: list[str] = []
    size = 0
    while piece := first_lines(lines, 100_000):
        taken += piece
        size += sum(map(len, piece))
        if size > FILE_BYTES or len(taken) > DOCUMENT_LINES:
            limit = f"{FILE_BYTES >> 20} MiB" if size > FILE_BYTES else f"{DOCUMENT_LINES:,} lines"
            raise BadFile(
                name, f"the document that starts here is over {limit}; write one run a line", number
            )
    return taken
