"""Two texts, word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

from goldentool.core.values import shared_ends

_WORD = re.compile(r"\s+|\w+(?:[.,:'’/-]\w+)*|.", re.DOTALL)
_LINE = re.compile(r".*\n|.+")
_CONTEXT = 40
# difflib is quadratic. Past this many pairs of tokens, texts are matched by line, and then not at all.
_MOST_PAIRS = 250_000


class Piece(NamedTuple):
    state: Literal["same", "removed", "added"]
    text: str


def word_diff(old: str, new: str) -> list[Piece]:
    """Long unchanged stretches are cut to their ends."""
    groups = groupby(_pieces(old, new), lambda piece: piece.state)
    runs = [Piece(state, "".join(piece.text for piece in run)) for state, run in groups]
    shown = []
    for index, piece in enumerate(runs):
        if piece.state == "same" and len(piece.text) > 2 * _CONTEXT + 20:
            start = piece.text[:_CONTEXT].rsplit(" ", 1)[0] + " " if index else ""
            end = " " + piece.text[-_CONTEXT:].split(" ", 1)[-1] if index < len(runs) - 1 else ""
            piece = Piece("same", f"{start}…{end}")
        shown.append(piece)
    return shown


def _pieces(old: str, new: str, unit: re.Pattern[str] = _WORD) -> Iterator[Piece]:
    before, after = unit.findall(old), unit.findall(new)
    start, end = shared_ends(before, after)
    a, b = before[start : len(before) - end], after[start : len(after) - end]
    head, tail = (Piece("same", "".join(same)) for same in (before[:start], before[len(before) - end :]))
    return (piece for piece in (head, *_middle(a, b, unit), tail) if piece.text)


def _middle(a: list[str], b: list[str], unit: re.Pattern[str]) -> Iterator[Piece]:
    if unit is _WORD and len(a) * len(b) > _MOST_PAIRS:
        old, new = "".join(a), "".join(b)
        if "\n" in old.strip() and "\n" in new.strip():
            yield from _pieces(old, new, _LINE)
            return
    if len(a) * len(b) > 400 * _MOST_PAIRS:
        yield from (Piece("removed", "".join(a)), Piece("added", "".join(b)))
        return
    removed = added = ""
    matcher = SequenceMatcher(None, a, b, autojunk=len(a) * len(b) > _MOST_PAIRS)
    for tag, i, i_end, j, j_end in [*matcher.get_opcodes(), ("end", 0, 0, 0, 0)]:
        was, now = "".join(a[i:i_end]), "".join(b[j:j_end])
        # A space that two changed words have between them would chop one edit into many.
        if tag not in ("equal", "end") or (was == " " and removed and added):
            removed, added = removed + was, added + now
            continue
        if unit is _LINE and removed and added and len(removed) * len(added) <= _MOST_PAIRS:
            yield from _pieces(removed, added)
        elif unit is _LINE and len(_LINE.findall(removed)) == len(_LINE.findall(added)):
            for pair in zip(_LINE.findall(removed), _LINE.findall(added), strict=True):
                yield from _pieces(*pair)
        else:
            yield from (Piece("removed", removed), Piece("added", added))
        removed = added = ""
        yield Piece("same", was)
