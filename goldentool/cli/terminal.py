"""Printing and asking. Data goes to stdout; progress, messages and questions go to stderr."""

import os
import sys
from typing import TextIO

from goldentool.core.errors import GoldenError, Refused
from goldentool.core.plain import Paint, indented, one_line, said_once


def paint_for(stream: TextIO) -> Paint:
    return Paint(stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb")


def paint() -> Paint:
    return paint_for(sys.stdout)


def out(text: str) -> None:
    """`text` comes from a feature's rendering, which has made the user's words safe."""
    if text:
        print(text, flush=True)


def show(text: str) -> None:
    """The same, on stderr."""
    if text:
        print(text, file=sys.stderr, flush=True)


def say(message: str) -> None:
    show(indented(message, 2))


def warn(*messages: str) -> None:
    label = paint_for(sys.stderr)("warning", "yellow")
    lines = said_once(messages)
    for message in lines[:40]:
        show(f"{label}   {indented(message, 10)}")
    if len(lines) > 40:
        show(f"{'':10}and {len(lines) - 40} more")


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str) -> str:
    print(one_line(question), end=" ", file=sys.stderr, flush=True)
    # Unbuffered: a thread that waited here would hold the buffer's lock as the interpreter exits.
    with open(sys.stdin.fileno(), "rb", 0, closefd=False) as keyboard:
        answer = keyboard.readline().decode(errors="replace")
    if not answer:
        raise KeyboardInterrupt
    return answer.strip()


def agrees(question: str, default: bool = False) -> bool:
    answer = ask(f"{question} [{'Y/n' if default else 'y/N'}]").lower()
    return answer in ("y", "yes") if answer else default


def confirm(question: str, yes: bool, required: bool = True) -> None:
    """Without a terminal, a `required` confirmation takes --yes, and any other is taken as given."""
    if yes or not (required or is_interactive()):
        return
    if not is_interactive():
        raise GoldenError(f"{question} There is no terminal to ask on; pass --yes to confirm.")
    if not agrees(question):
        raise Refused("not confirmed; nothing was changed")
