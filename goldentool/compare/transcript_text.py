"""A transcript for a terminal. What the sides share is shown once, and the rest in two columns."""

from itertools import zip_longest
from textwrap import wrap

from msgspec import UNSET

from goldentool.core.plain import Paint, clipped, count, one_line, safe
from goldentool.core.transcript import Transcript, TranscriptStep
from goldentool.core.values import Json, as_text, to_json

_SIGNS = {"same": (" ", "dim"), "differs": ("~", "yellow"), "fails": ("!", "red")}
_COLUMN, _MARGIN = 44, 13
_WIDE = 2 * _COLUMN + 3
_LONGEST = 4000


def side_words(kind: str, value: Json) -> str:
    if value is UNSET:
        return "(none)"
    if kind != "call":
        return "(no words)" if value in ("", None) else as_text(value)
    ending = f" → {to_json(value['result'])}" if "result" in value else ""
    return f"{value['name']} {to_json(value['args'])}{ending}" + (" (failed)" if value.get("error") else "")


def parting_words(transcript: Transcript) -> str:
    numbered = [turn for turn in transcript.turns if turn.number]
    title = f"conversation of {count(len(numbered), 'turn')}"
    if transcript.parts_at is None:
        return title
    turn = transcript.turns[transcript.parts_at]
    how = "goes wrong" if any(step.mark == "fails" for step in turn.steps) else "first differs"
    return f"{title}, which {how} in turn {turn.number}" if turn.number else title


def is_two_sided(step: TranscriptStep) -> bool:
    return step.mark != "same" and step.approved != step.actual


def _wrapped(text: str, width: int) -> list[str]:
    rows = safe(clipped(text, _LONGEST).expandtabs(4)).split("\n")
    return [line for row in rows for line in wrap(row, width, break_on_hyphens=False) or [""]]


def _cut(lines: list[str], most: int, start: int = 0) -> list[str]:
    rest = len(lines) - start - most
    return (
        ["…"] * bool(start) + lines[start : start + most] + [f"… ({count(rest, 'more line')})"] * (rest > 0)
    )


def _columns(step: TranscriptStep) -> list[str]:
    """Long values are shown from just before their first difference."""
    left, right = (_wrapped(side_words(step.kind, side), _COLUMN) for side in (step.approved, step.actual))
    first = next((at for at, (a, b) in enumerate(zip_longest(left, right)) if a != b), 0)
    start = first - 1 if first > 3 else 0
    rows = zip_longest(_cut(left, 8, start), _cut(right, 8, start), fillvalue="")
    return [f"{old:{_COLUMN}} │ {new}" for old, new in rows]


def transcript_lines(transcript: Transcript, paint: Paint) -> list[str]:
    """Beside a run, what is unchanged is cut short."""
    lines, most = [paint(parting_words(transcript), "dim")], 2 if transcript.has_actual else 40
    has_heading = False

    def add(lead: str, label: str, body: list[str], colour: str | None = None) -> None:
        for start, text in zip_longest([f"{lead:5}{label:8}"], body, fillvalue=" " * _MARGIN):
            line = one_line(f"{start}{text}".rstrip())
            lines.append(paint(line, colour) if colour else line)

    for turn in transcript.turns:
        if turn.number:
            add(f"{turn.number:3}", "user", _cut(_wrapped(as_text(turn.user), _WIDE), most), "bold")
        else:
            lines.append(paint("  in no known turn", "dim"))
        for step in turn.steps:
            sign, colour = _SIGNS[step.mark]
            if is_two_sided(step):
                if not has_heading:
                    add("", "", [f"{'approved':{_COLUMN}} │ this run"], "dim")
                has_heading = True
                add(f"  {sign}", step.kind, _columns(step), colour)
            else:
                words = side_words(step.kind, step.approved if step.actual is UNSET else step.actual)
                body = _cut(_wrapped(words, _WIDE), most if step.mark == "same" else 8)
                add(f"  {sign}", step.kind, body, None if step.mark == "same" else colour)
    return lines
