"""Two texts, word by word."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

from msgspec import UNSET

from goldentool.core.plain import Paint, clipped, count, one_line
from goldentool.core.values import Json, brief, shared_ends, to_json

_WORD = re.compile(r"\s+|\w+(?:[.,:'’/-]\w+)*|.", re.DOTALL)
_LINE = re.compile(r".*\n|.+")
VALUE_WIDTH = 300
_CONTEXT = 40
_TOKENS_ROUND = 10
_MARKS = {"removed": ("[-{}-]", "red"), "added": ("{{+{}+}}", "green")}
EDIT_LINE = re.compile(r"  (?P<before>.*?)(?P<edit>(?:\[-|\{\+).*(?:-\]|\+\}))(?P<after>.*)")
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


def marked(pieces: Iterable[Piece], paint: Paint, width: int = 2000) -> str:
    """On one line, as `git diff --word-diff` marks them."""
    return "".join(
        one_line(text)
        if state == "same"
        else paint(_MARKS[state][0].format(one_line(clipped(text, width))), _MARKS[state][1])
        for state, text in pieces
    )


def edit_lines(old: str, new: str, most: int) -> list[str]:
    """Each edit with a few words round it, as EDIT_LINE reads it. Empty where no word is left in place."""
    runs = [list(run) for _, run in groupby(word_diff(old, new), lambda piece: piece.state == "same")]
    if not any(run[0].state == "same" and run[0].text.strip() for run in runs):
        return []
    lines = []
    for at, run in enumerate(runs):
        if run[0].state != "same":
            before = _WORD.findall(runs[at - 1][0].text) if at else []
            after = _WORD.findall(runs[at + 1][0].text) if at + 1 < len(runs) else []
            lead = "…" * (len(before) > _TOKENS_ROUND or at > 1) + "".join(before[-_TOKENS_ROUND:])
            tail = "".join(after[:_TOKENS_ROUND]) + "…" * (len(after) > _TOKENS_ROUND or at + 2 < len(runs))
            lines.append(f"  {one_line(lead)}{marked(run, Paint(), 160)}{one_line(tail)}")
    return lines[:most] + [f"  and {count(len(lines) - most, 'more edit')}"] * (len(lines) > most)


def shared_text(texts: Sequence[str], from_the_end: bool = False) -> str:
    """The words that they all start with, or end with, and an ellipsis for the rest."""
    step = -1 if from_the_end else 1
    first, *others = (_WORD.findall(text)[::step] for text in set(texts))
    size = min((shared_ends(first, other)[0] for other in others), default=len(first))
    return "".join([*first[:size], "…" * bool(others)][::step])


def as_words(old: Json, new: Json) -> list[Piece] | None:
    """None where the two values read better whole."""
    if not isinstance(old, str) or not isinstance(new, str) or len(max(old, new, key=len).split(None, 3)) < 4:
        too_long = all(v is not UNSET and len(to_json(v)) > VALUE_WIDTH for v in (old, new))
        return word_diff(to_json(old), to_json(new)) if too_long else None
    return word_diff(old, new)


def change_text(old: Json, new: Json, paint: Paint) -> str:
    """For a terminal. A side that lacks the value is UNSET."""
    if pieces := as_words(old, new):
        return f'"{marked(pieces, paint)}"'
    was, now = ("" if value is UNSET else one_line(brief(value, VALUE_WIDTH)) for value in (old, new))
    if was and now:
        return f"{paint(was, 'red')} → {paint(now, 'green')}"
    return paint(f"+ {now}", "green") if now else paint(f"- {was}", "red")
